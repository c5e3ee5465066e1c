//! Maps triples and lit features to LLVM's targets, named as in `LLVM_TARGETS_TO_BUILD`.

/// Each target has the prefixes of its architectures' names, both in a triple and in
/// `llc -version`. The first match counts.
const TARGETS: &[(&str, &[&str])] = &[
    ("AArch64", &["aarch64", "arm64"]),
    ("AMDGPU", &["amdgcn", "amdgpu", "r600"]),
    ("ARC", &["arc"]),
    ("ARM", &["arm", "thumb", "xscale"]),
    ("AVR", &["avr"]),
    ("BPF", &["bpf"]),
    ("CSKY", &["csky"]),
    ("DirectX", &["dxil"]),
    ("Hexagon", &["hexagon"]),
    ("Lanai", &["lanai"]),
    ("LoongArch", &["loongarch"]),
    ("M68k", &["m68k"]),
    ("Mips", &["mips"]),
    ("MSP430", &["msp430"]),
    ("NVPTX", &["nvptx"]),
    ("PowerPC", &["powerpc", "ppc", "ppu"]),
    ("RISCV", &["riscv"]),
    ("Sparc", &["sparc"]),
    ("SPIRV", &["spirv"]),
    ("SystemZ", &["systemz", "s390x"]),
    ("VE", &["ve"]),
    ("WebAssembly", &["wasm"]),
    (
        "X86",
        &[
            "x86", "amd64", "i386", "i486", "i586", "i686", "i786", "i886", "i986",
        ],
    ),
    ("XCore", &["xcore"]),
    ("Xtensa", &["xtensa"]),
];

pub fn all() -> impl Iterator<Item = &'static str> {
    TARGETS.iter().map(|it| it.0)
}

/// Returns the target that a triple or an architecture needs, if LLVM has one for it.
pub fn of_triple(triple: &str) -> Option<&'static str> {
    let fits = |start: &&str| triple.starts_with(start);
    let target = TARGETS.iter().find(|it| it.1.iter().any(fits));
    target.map(|it| it.0)
}

/// Returns the target of a feature such as `x86-registered-target`.
pub fn of_feature(feature: &str) -> Option<&'static str> {
    let name = feature.strip_suffix("-registered-target")?;
    all().find(|it| it.to_ascii_lowercase() == name)
}

/// Returns whether a target is among the architectures that `llc -version` lists.
pub fn is_among(target: &str, listed: &[String]) -> bool {
    listed.iter().any(|it| of_triple(it) == Some(target))
}

pub fn named(name: &str) -> Option<&'static str> {
    all().find(|it| *it == name)
}
