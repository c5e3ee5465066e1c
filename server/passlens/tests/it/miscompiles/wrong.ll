; Each @tgt breaks one rule of the LangRef, which its name gives.

@shared = external global i8

declare void @use(i8)
declare void @use_pointer(ptr)
declare void @effect()
declare i8 @pure(i8) memory(none) nounwind willreturn
declare i32 @personality(...)
declare ptr @malloc(i64)
declare i32 @memcmp(ptr, ptr, i64)

define i8 @src_nsw(i8 %x, i8 %y) {
  %r = add i8 %x, %y
  ret i8 %r
}

define i8 @tgt_nsw(i8 %x, i8 %y) {
  %r = add nsw i8 %x, %y
  ret i8 %r
}

define i8 @src_nuw(i8 %x, i8 %y) {
  %r = mul i8 %x, %y
  ret i8 %r
}

define i8 @tgt_nuw(i8 %x, i8 %y) {
  %r = mul nuw i8 %x, %y
  ret i8 %r
}

define i8 @src_exact(i8 %x, i8 %y) {
  %r = lshr i8 %x, %y
  ret i8 %r
}

define i8 @tgt_exact(i8 %x, i8 %y) {
  %r = lshr exact i8 %x, %y
  ret i8 %r
}

define i8 @src_disjoint(i8 %x, i8 %y) {
  %r = or i8 %x, %y
  ret i8 %r
}

define i8 @tgt_disjoint(i8 %x, i8 %y) {
  %r = or disjoint i8 %x, %y
  ret i8 %r
}

define i16 @src_nneg(i8 %x) {
  %r = zext i8 %x to i16
  ret i16 %r
}

define i16 @tgt_nneg(i8 %x) {
  %r = zext nneg i8 %x to i16
  ret i16 %r
}

define i1 @src_select(i1 %a, i1 %b) {
  %r = select i1 %a, i1 %b, i1 false
  ret i1 %r
}

define i1 @tgt_select(i1 %a, i1 %b) {
  %r = and i1 %a, %b
  ret i1 %r
}

define i8 @src_freeze(i8 %x) {
  %r = freeze i8 %x
  ret i8 %r
}

define i8 @tgt_freeze(i8 %x) {
  ret i8 %x
}

define i32 @src_undef_twice(i32 %x) {
  %r = shl i32 %x, 1
  ret i32 %r
}

define i32 @tgt_undef_twice(i32 %x) {
  %r = add i32 %x, %x
  ret i32 %r
}

define i8 @src_division(i8 %x, i8 %y) {
  ret i8 0
}

define i8 @tgt_division(i8 %x, i8 %y) {
  %r = udiv i8 %x, %y
  ret i8 0
}

define i200 @src_wide(i200 %x) {
  %r = sdiv i200 %x, 4
  ret i200 %r
}

define i200 @tgt_wide(i200 %x) {
  %r = ashr i200 %x, 2
  ret i200 %r
}

define i1 @src_one_value(i64 %x) {
  %s = add i64 %x, 77777
  %r = icmp eq i64 %s, 123456789012
  ret i1 %r
}

define i1 @tgt_one_value(i64 %x) {
  ret i1 false
}

define float @src_signed_zero(float %x) {
  %r = fadd float %x, 0.0
  ret float %r
}

define float @tgt_signed_zero(float %x) {
  ret float %x
}

define float @src_nnan(float %x, float %y) {
  %r = fmul float %x, %y
  ret float %r
}

define float @tgt_nnan(float %x, float %y) {
  %r = fmul nnan float %x, %y
  ret float %r
}

define half @src_rounding(half %x, half %y) {
  %s = fadd half %x, %y
  %r = fsub half %s, %y
  ret half %r
}

define half @tgt_rounding(half %x, half %y) {
  %r = fmul half %x, 1.0
  ret half %r
}

define <2 x i8> @src_lane(<2 x i8> %v) {
  ret <2 x i8> %v
}

define <2 x i8> @tgt_lane(<2 x i8> %v) {
  %r = shufflevector <2 x i8> %v, <2 x i8> poison, <2 x i32> <i32 0, i32 poison>
  ret <2 x i8> %r
}

define i64 @src_scalable() {
  %r = call i64 @llvm.vscale.i64()
  ret i64 %r
}

define i64 @tgt_scalable() {
  ret i64 1
}

define { i8, i1 } @src_field(i8 %x, i8 %y) {
  %r = call { i8, i1 } @llvm.sadd.with.overflow.i8(i8 %x, i8 %y)
  ret { i8, i1 } %r
}

define { i8, i1 } @tgt_field(i8 %x, i8 %y) {
  %r = call { i8, i1 } @llvm.uadd.with.overflow.i8(i8 %x, i8 %y)
  ret { i8, i1 } %r
}

define void @src_store(ptr %p) {
  store i16 258, ptr %p
  ret void
}

define void @tgt_store(ptr %p) {
  store i16 513, ptr %p
  ret void
}

define i8 @src_alias(ptr %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  %r = load i8, ptr %p
  ret i8 %r
}

define i8 @tgt_alias(ptr %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret i8 1
}

define void @src_bounds(ptr %p) {
  %v = load i8, ptr %p
  ret void
}

define void @tgt_bounds(ptr %p) {
  %v = load i16, ptr %p, align 1
  ret void
}

define void @src_alignment(ptr %p) {
  store i32 0, ptr %p, align 2
  ret void
}

define void @tgt_alignment(ptr %p) {
  store i32 0, ptr %p, align 4
  ret void
}

define ptr @src_inbounds(ptr %p) {
  %r = getelementptr i8, ptr %p, i64 9
  ret ptr %r
}

define ptr @tgt_inbounds(ptr %p) {
  %r = getelementptr inbounds i8, ptr %p, i64 9
  ret ptr %r
}

define void @src_read_only(ptr %p) {
  %v = load i8, ptr %p
  ret void
}

define void @tgt_read_only(ptr %p) {
  %v = load i8, ptr %p
  store i8 %v, ptr %p
  ret void
}

define i8 @src_range(ptr %p, ptr %q) {
  %r = load i8, ptr %p
  ret i8 %r
}

define i8 @tgt_range(ptr %p, ptr %q) {
  %r = load i8, ptr %p, !range !{i8 0, i8 100}
  ret i8 %r
}

define i8 @src_noundef(i8 %x) {
  ret i8 %x
}

define noundef i8 @tgt_noundef(i8 %x) {
  ret i8 %x
}

define void @src_memory_attribute(ptr %p) {
  store i8 0, ptr @shared
  ret void
}

define void @tgt_memory_attribute(ptr %p) memory(argmem: write) {
  store i8 0, ptr @shared
  ret void
}

define ptr @src_heap() {
  %p = call ptr @malloc(i64 1)
  store i8 7, ptr %p
  ret ptr %p
}

define ptr @tgt_heap() {
  %p = call ptr @malloc(i64 1)
  ret ptr %p
}

define void @src_argument(i8 %x) {
  call void @use(i8 %x)
  ret void
}

define void @tgt_argument(i8 %x) {
  call void @use(i8 0)
  ret void
}

define void @src_call_dropped() {
  call void @effect()
  ret void
}

define void @tgt_call_dropped() {
  ret void
}

define void @src_store_past_call() {
  store i8 1, ptr @shared
  call void @effect()
  store i8 2, ptr @shared
  ret void
}

define void @tgt_store_past_call() {
  call void @effect()
  store i8 2, ptr @shared
  ret void
}

define i8 @src_escaped() {
  %a = alloca i8
  store i8 1, ptr %a
  call void @use_pointer(ptr %a)
  %r = load i8, ptr %a
  ret i8 %r
}

define i8 @tgt_escaped() {
  %a = alloca i8
  store i8 1, ptr %a
  call void @use_pointer(ptr %a)
  ret i8 1
}

define i8 @src_call_may_exit(i8 %x, i8 %y) {
  call void @effect()
  %r = udiv i8 %x, %y
  ret i8 %r
}

define i8 @tgt_call_may_exit(i8 %x, i8 %y) {
  %r = udiv i8 %x, %y
  call void @effect()
  ret i8 %r
}

define i8 @src_exception() personality ptr @personality {
  invoke void @effect() to label %done unwind label %pad
done:
  ret i8 0
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  ret i8 1
}

define i8 @tgt_exception() personality ptr @personality {
  call void @effect()
  ret i8 0
}
