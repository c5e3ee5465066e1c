; SYNTAX TEST "source.llvm" "instructions, names and metadata"

%pair = type { i32, <vscale x 4 x float> }
; <----- entity.name.type.llvm
;       ^^^^ storage.type.llvm
;                    ^^^^^^ support.type.primitive.llvm
@"a; b" = constant [2 x i8] c"a\00" ; a comment
; <------- variable.other.constant.global.llvm
;                              ^^^ constant.character.escape.llvm
;                                   ^^^^^^^^^^^ comment.line.semicolon.llvm
define i64 @f(ptr captures(none) %p) #0 !dbg !7 {
;          ^^ entity.name.function.llvm
;                 ^^^^^^^^ storage.modifier.llvm
;                                ^^ variable.other.local.llvm
;                                    ^^ entity.other.attribute-name.group.llvm
;                                       ^^^^ entity.other.attribute-name.metadata.llvm
for.body:
; <--------- entity.name.label.llvm
  %add = ptrtoaddr ptr %p to i64
; ^^^^ variable.other.local.llvm
; ^^^^ - keyword.control.instruction.llvm
;        ^^^^^^^^^ keyword.control.instruction.llvm
    #dbg_value(i64 poison, !8, !DIExpression(DW_OP_deref), !9)
;   ^^^^^^^^^^ keyword.other.debug-record.llvm
;                  ^^^^^^ constant.language.llvm
;                              ^^^^^^^^^^^^^ support.class.metadata.llvm
  %c = icmp samesign ult i64 %add, u0x1F
;           ^^^^^^^^ storage.modifier.llvm
;                                  ^^^^^ constant.numeric.llvm
  store b32 0, ptr %p
;       ^^^ support.type.primitive.llvm
  %f = fadd float f0x3F800001, -snan(0x1)
;                 ^^^^^^^^^^^ constant.numeric.llvm
;                              ^^^^^^^^^^ constant.numeric.llvm
  %g = fmul float +inf, 0x1.8p+3
;                 ^^^^ constant.numeric.llvm
;                       ^^^^^^^^ constant.numeric.llvm
  br label %for.body
; ^^ keyword.control.terminator.llvm
;          ^^^^^^^^^ entity.name.label.llvm
}
