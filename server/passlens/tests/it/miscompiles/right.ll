; Each @tgt differs from its @src only in a way that the LangRef allows.

@shared = external global i8

declare void @use(i8)
declare void @use_pointer(ptr)
declare void @effect()
declare i8 @pure(i8) memory(none) nounwind willreturn
declare i32 @personality(...)
declare ptr @malloc(i64)
declare i32 @memcmp(ptr, ptr, i64)

define i1 @src_source_is_undefined(i8 %x, i8 %y) {
  %q = udiv i8 %x, %y
  %r = icmp ne i8 %y, 0
  ret i1 %r
}

define i1 @tgt_source_is_undefined(i8 %x, i8 %y) {
  ret i1 true
}

define i1 @src_source_is_poison(i8 %x) {
  %s = add nsw i8 %x, 1
  %r = icmp sgt i8 %s, %x
  ret i1 %r
}

define i1 @tgt_source_is_poison(i8 %x) {
  ret i1 true
}

define <2 x i8> @src_poison_lane(i8 %x) {
  %r = insertelement <2 x i8> poison, i8 %x, i32 0
  ret <2 x i8> %r
}

define <2 x i8> @tgt_poison_lane(i8 %x) {
  %r = insertelement <2 x i8> <i8 0, i8 9>, i8 %x, i32 0
  ret <2 x i8> %r
}

define i8 @src_undef() {
  %r = and i8 undef, 6
  ret i8 %r
}

define i8 @tgt_undef() {
  ret i8 4
}

define i8 @src_freeze() {
  %c = freeze i1 poison
  %r = select i1 %c, i8 3, i8 5
  ret i8 %r
}

define i8 @tgt_freeze() {
  ret i8 3
}

define i8 @src_uninitialized() {
  %a = alloca i8
  %r = load i8, ptr %a
  ret i8 %r
}

define i8 @tgt_uninitialized() {
  ret i8 42
}

define float @src_nan_payload(float %x) {
  %r = fmul float %x, -1.0
  ret float %r
}

define float @tgt_nan_payload(float %x) {
  %r = fneg float %x
  ret float %r
}

define float @src_nsz(float %x) {
  %r = fadd nsz float %x, 0.0
  ret float %r
}

define float @tgt_nsz(float %x) {
  ret float %x
}

define void @src_reassoc(float %x, float %y, ptr %p) {
  %s = fadd reassoc nsz float %x, %y
  %r = fsub reassoc nsz float %s, %y
  store float %r, ptr %p
  ret void
}

define void @tgt_reassoc(float %x, float %y, ptr %p) {
  store float %x, ptr %p
  ret void
}

define void @src_address(ptr %p) {
  %a = alloca i8
  %i = ptrtoint ptr %a to i64
  store i64 %i, ptr %p
  ret void
}

define void @tgt_address(ptr %p) {
  %pad = alloca [64 x i8]
  %a = alloca i8
  %i = ptrtoint ptr %a to i64
  store i64 %i, ptr %p
  ret void
}

define i8 @src_noalias(ptr noalias %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  %r = load i8, ptr %p
  ret i8 %r
}

define i8 @tgt_noalias(ptr noalias %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret i8 1
}

define i8 @src_tbaa(ptr %p, ptr %q) {
  store i8 1, ptr %p, !tbaa !3
  store i8 2, ptr %q, !tbaa !4
  %r = load i8, ptr %p, !tbaa !3
  ret i8 %r
}

define i8 @tgt_tbaa(ptr %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret i8 1
}

define i8 @src_alias_scope(ptr %p, ptr %q) {
  store i8 1, ptr %p, !alias.scope !{!6}
  store i8 2, ptr %q, !noalias !{!6}
  %r = load i8, ptr %p
  ret i8 %r
}

define i8 @tgt_alias_scope(ptr %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret i8 1
}

define i8 @src_invariant_load(ptr %p, ptr %q) {
  %a = load i8, ptr %p, !invariant.load !{}
  call void @effect()
  %r = load i8, ptr %p
  ret i8 %r
}

define i8 @tgt_invariant_load(ptr %p, ptr %q) {
  %a = load i8, ptr %p
  call void @effect()
  ret i8 %a
}

define void @src_dereferenceable(ptr dereferenceable(4) %p) {
  ret void
}

define void @tgt_dereferenceable(ptr dereferenceable(4) %p) {
  %v = load i32, ptr %p, align 1
  ret void
}

define i8 @src_provenance(ptr %p) {
  %a = alloca i8
  store i8 1, ptr %a
  store i8 2, ptr %p
  %r = load i8, ptr %a
  ret i8 %r
}

define i8 @tgt_provenance(ptr %p) {
  store i8 2, ptr %p
  ret i8 1
}

define void @src_unused_allocation() {
  %p = call ptr @malloc(i64 8)
  store i8 1, ptr %p
  ret void
}

define void @tgt_unused_allocation() {
  ret void
}

define i8 @src_pure_call(i8 %x) {
  %a = call i8 @pure(i8 %x)
  call void @effect()
  %b = call i8 @pure(i8 %x)
  %r = xor i8 %a, %b
  ret i8 %r
}

define i8 @tgt_pure_call(i8 %x) {
  call void @effect()
  ret i8 0
}

define i1 @src_library(ptr %p, ptr %q) {
  %c = call i32 @memcmp(ptr %p, ptr %q, i64 1)
  %r = icmp eq i32 %c, 0
  ret i1 %r
}

define i1 @tgt_library(ptr %p, ptr %q) {
  %a = load i8, ptr %p
  %b = load i8, ptr %q
  %r = icmp eq i8 %a, %b
  ret i1 %r
}

define i8 @src_endless_source(i1 %c) mustprogress {
  br label %loop
loop:
  br i1 %c, label %loop, label %done
done:
  ret i8 1
}

define i8 @tgt_endless_source(i1 %c) mustprogress {
  ret i8 1
}

define i8 @src_assumption(i8 %x) {
  %c = icmp eq i8 %x, 5
  call void @llvm.assume(i1 %c)
  ret i8 %x
}

define i8 @tgt_assumption(i8 %x) {
  ret i8 5
}

!0 = !{!"root"}
!1 = !{!"one", !0, i64 0}
!2 = !{!"other", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = distinct !{!5}
!6 = distinct !{!6, !5}
