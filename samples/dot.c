// Why is the loop of `dot` not vectorised?
//
// In VS Code, put the cursor in `dot` and run "passlens: Open Pass Pipeline".
// On the command line:
//
//   passlens capture --lines -o dot.ll -- clang -O2 -c dot.c
//   passlens remarks dot.ll --pass loop-vectorize
//   passlens fates dot.ll --function is_positive

float dot(const float *a, const float *b, int count) {
  float sum = 0;
  for (int i = 0; i < count; i++)
    sum += a[i] * b[i];
  return sum;
}

void scale(float *a, int count) {
  for (int i = 0; i < count; i++)
    a[i] *= 2;
}

static int is_positive(int x) { return x > 0; }

int pick(int a, int b) { return is_positive(3) ? a : b; }
