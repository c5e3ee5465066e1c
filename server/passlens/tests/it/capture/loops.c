// These loops are unrolled, vectorised or left alone, depending on the flags.
#include <string.h>

static const char *const names[] = {"RUN: none", "one", "two"};
const char *name(unsigned i) { return i < 3 ? names[i] : ""; }

void add(int *restrict a, const int *b, int n) {
  for (int i = 0; i < n; i++)
    a[i] += b[i] * 3;
}

void four(double *restrict a, const double *b) {
  a[0] = b[0] + b[4];
  a[1] = b[1] + b[5];
  a[2] = b[2] + b[6];
  a[3] = b[3] + b[7];
}

static int step(int state, char c) {
  switch (c) {
  case 'a':
    return state + 1;
  case 'b':
    return state * 2;
  case 'c':
    return state > 9 ? 0 : state;
  default:
    return -1;
  }
}

int scan(const char *text) {
  int state = 0;
  for (size_t i = 0; i < strlen(text); i++) {
    if (text[i] == ' ')
      continue;
    if ((state = step(state, text[i])) < 0)
      break;
    for (int j = 0; j < 3; j++)
      state += j & text[i];
  }
  return state;
}
