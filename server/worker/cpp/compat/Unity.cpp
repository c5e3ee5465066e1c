// The code that reads LLVM's private members or differs between its versions,
// as one unit. Only this unit needs -fno-access-control.
