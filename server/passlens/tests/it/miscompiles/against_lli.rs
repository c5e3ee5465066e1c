//! On random functions without undefined behavior, the interpreter returns what `lli` does.

use std::cell::RefCell;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::running::run;
use crate::harness::{Editor, ProgramOutput, Project};

/// Each is a type, the casts from and to i64, and the width of a lane.
const INTEGERS: &[(&str, &str, &str, u32)] = &[
    ("i8", "trunc", "sext", 8),
    ("i13", "trunc", "zext", 13),
    ("i32", "trunc", "sext", 32),
    ("i64", "bitcast", "bitcast", 64),
    ("i96", "sext", "trunc", 96),
    ("<4 x i16>", "bitcast", "bitcast", 16),
];

/// Each step computes `%r` from `%a`, `%b` and `%c`, which have the type T. `[N]` is the constant
/// N in each lane, `[W]` is the width of a lane, and B is the type of a comparison.
const STEPS: &[&str] = &[
    "%r = add T %a, %b",
    "%r = sub T %a, %b",
    "%r = mul T %a, %b",
    "%n = and T %a, %b; %o = or T %n, %c; %r = xor T %o, %b",
    "%d = or T %b, [1]; %q = udiv T %a, %d; %m = urem T %c, %d; %r = add T %q, %m",
    "%h = and T %b, [-4]; %d = or T %h, [2]; %q = sdiv T %a, %d; %m = srem T %c, %d; %r = add T %q, %m",
    "%s = urem T %b, [W]; %r = shl T %a, %s",
    "%s = urem T %b, [W]; %l = lshr T %a, %s; %h = ashr T %c, %s; %r = xor T %l, %h",
    "%t = icmp slt T %a, %b; %r = select B %t, T %c, T %a",
    "%t = icmp uge T %a, %b; %r = sext B %t to T",
    "%r = call T @llvm.fshl(T %a, T %b, T %c)",
    "%r = call T @llvm.fshr(T %a, T %b, T %c)",
    "%l = call T @llvm.ctlz(T %a, i1 false); %t = call T @llvm.cttz(T %b, i1 false); %r = mul T %l, %t",
    "%n = call T @llvm.ctpop(T %a); %v = call T @llvm.bitreverse(T %b); %r = add T %n, %v",
    "%s = call T @llvm.sadd.sat(T %a, T %b); %r = call T @llvm.usub.sat(T %s, T %c)",
    "%s = call T @llvm.uadd.sat(T %a, T %b); %r = call T @llvm.ssub.sat(T %s, T %c)",
    "%s = call T @llvm.smin(T %a, T %b); %u = call T @llvm.umax(T %s, T %c); %r = call T @llvm.abs(T %u, i1 false)",
    "%p = call { T, B } @llvm.smul.with.overflow(T %a, T %b); %o = extractvalue { T, B } %p, 1; \
     %v = extractvalue { T, B } %p, 0; %r = select B %o, T %c, T %v",
    "%p = call { T, B } @llvm.usub.with.overflow(T %a, T %b); %o = extractvalue { T, B } %p, 1; %r = zext B %o to T",
];

/// These steps work on i64 alone, and may use the 32 bytes at `@memory`.
const OTHER_STEPS: &[&str] = &[
    "%x = sitofp i64 %a to double; %y = uitofp i64 %b to double; %q = fdiv double %x, 3.0; \
     %s = fsub double %q, %y; %r = call i64 @llvm.fptosi.sat(double %s)",
    "%x = sitofp i64 %a to float; %h = fmul float %x, 0.625; %f = call float @llvm.floor(float %h); \
     %w = fpext float %f to double; %r = bitcast double %w to i64",
    "%x = uitofp i64 %a to double; %q = call double @llvm.sqrt(double %x); \
     %t = fptrunc double %q to float; %i = bitcast float %t to i32; %r = zext i32 %i to i64",
    "%x = sitofp i64 %a to double; %y = sitofp i64 %b to double; %m = frem double %x, %y; \
     %t = fcmp ult double %m, 1.0; %r = select i1 %t, i64 %c, i64 %a",
    "%v = bitcast i64 %a to <4 x i16>; %w = bitcast i64 %b to <4 x i16>; \
     %s = shufflevector <4 x i16> %v, <4 x i16> %w, <4 x i32> <i32 7, i32 0, i32 2, i32 5>; \
     %m = call i16 @llvm.vector.reduce.smax(<4 x i16> %s); %i = and i64 %c, 3; \
     %n = insertelement <4 x i16> %s, i16 %m, i64 %i; %r = bitcast <4 x i16> %n to i64",
    "%i = and i64 %a, 15; %p = getelementptr inbounds i8, ptr @memory, i64 %i; \
     store i64 %b, ptr %p, align 1; %j = urem i64 %c, 4; \
     %q = getelementptr inbounds [4 x i64], ptr @memory, i64 0, i64 %j; %r = load i64, ptr %q",
    "%n = and i64 %a, 15; %p = getelementptr i8, ptr @memory, i64 5; \
     call void @llvm.memmove(ptr %p, ptr @memory, i64 %n, i1 false); %r = load i64, ptr %p, align 1",
    "%slot = alloca { i8, i64, ptr }; %f = getelementptr { i8, i64, ptr }, ptr %slot, i64 0, i32 2; \
     store ptr @memory, ptr %f; %p = load ptr, ptr %f; %r = atomicrmw add ptr %p, i64 %a monotonic",
    "%n = and i64 %a, 7; br label %loop; loop:; %i = phi i64 [ 0, %0 ], [ %j, %loop ]; \
     %x = phi i64 [ %b, %0 ], [ %r, %loop ]; %r = phi i64 [ %c, %0 ], [ %y, %loop ]; \
     %y = add i64 %x, %r; %j = add i64 %i, 1; %t = icmp ult i64 %i, %n; \
     br i1 %t, label %loop, label %done; done:",
    "%k = and i64 %a, 3; switch i64 %k, label %done [ i64 1, label %one i64 2, label %two ]; \
     one:; br label %done; two:; br label %done; done:; \
     %r = phi i64 [ %a, %0 ], [ %b, %one ], [ %c, %two ]",
];

/// Returns the body of a function from `%a0`, `%b0` and `%c0` to an i64.
fn step() -> impl Strategy<Value = String> {
    let typed = (select(STEPS), select(INTEGERS));
    let other = (select(OTHER_STEPS), Just(INTEGERS[3]));
    prop_oneof![2 => typed, 1 => other].prop_map(|(step, (of_type, to, from, width))| {
        let is_vector = of_type.starts_with('<');
        let mut body = step
            .replace("[W]", &format!("[{width}]"))
            .replace('T', of_type);
        body = body.replace('B', if is_vector { "<4 x i1>" } else { "i1" });
        for number in [1, 2, -4, width as i32] {
            let constant = match is_vector {
                true => format!("splat (i16 {number})"),
                false => number.to_string(),
            };
            body = body.replace(&format!("[{number}]"), &constant);
        }
        let casts = ["a", "b", "c"].map(|it| format!("%{it} = {to} i64 %{it}0 to {of_type}\n"));
        let end = format!("%result = {from} {of_type} %r to i64\nret i64 %result");
        format!("{}{}\n{end}", casts.concat(), body.replace("; ", "\n"))
    })
}

/// Returns a module whose last function feeds each step with earlier values, and mixes them all.
fn module(steps: &[(String, [usize; 3])]) -> String {
    let mut text = "@memory = global [32 x i8] zeroinitializer, align 8\n".to_owned();
    let mut main = "define i64 @f(i64 %v0, i64 %v1, i64 %v2) {\n%m2 = add i64 0, 0\n".to_owned();
    for (index, (body, operands)) in steps.iter().enumerate() {
        let (next, last) = (index + 3, index + 2);
        text += &format!("define i64 @step{index}(i64 %a0, i64 %b0, i64 %c0) {{\n{body}\n}}\n");
        let operands = operands.map(|it| format!("i64 %v{}", it % next)).join(", ");
        main += &format!(
            "%v{next} = call i64 @step{index}({operands})\n\
             %h{next} = mul i64 %m{last}, 31\n%m{next} = xor i64 %h{next}, %v{next}\n"
        );
    }
    format!("{text}{main}ret i64 %m{}\n}}\n", steps.len() + 2)
}

#[test]
fn the_interpreter_agrees_with_lli() {
    let project = Project::new();
    let editor = RefCell::new(Editor::start(&project));
    let mut runner = TestRunner::new(Config {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    });
    let argument = prop_oneof![any::<i64>(), -3..4i64, Just(i64::MIN), Just(i64::MAX)];
    let cases = (vec((step(), any::<[usize; 3]>()), 1..40), vec(argument, 3));
    let result = runner.run(&cases, |(steps, arguments)| {
        let module = module(&steps);
        let arguments = Vec::from_iter(arguments.iter().map(|it| format!("i64 {it}"))).join(", ");
        let main = format!(
            "@format = constant [5 x i8] c\"%lld\\00\"\ndeclare i32 @printf(ptr, ...)\n\
             define i32 @main() {{\n%r = call i64 @f({arguments})\n\
             call i32 (ptr, ...) @printf(ptr @format, i64 %r)\nret i32 0\n}}\n"
        );
        let program = project.write("main.ll", module.clone() + &main);
        let expected =
            ProgramOutput::of(project.llvm.tool("lli").arg("-O0").arg(program)).success();

        let mut editor = editor.borrow_mut();
        editor.open("a.ll", &module);
        let message = run(&mut editor, "a.ll", &arguments);
        editor.close("a.ll");
        prop_assert!(
            message.ends_with(&format!(" returns {expected}.")),
            "{message} for {expected}"
        );
        Ok(())
    });
    result.unwrap();
}
