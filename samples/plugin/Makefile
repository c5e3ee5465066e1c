# Builds the sample plugin:   make -C samples/plugin
# For another LLVM:           make -C samples/plugin LLVM_CONFIG=path/to/llvm-config

LLVM_CONFIG ?= $(shell command -v llvm-config-22 || echo llvm-config)
OUT ?= build/sample-passes.so
CXXFLAGS ?= -g1
LLVM_FLAGS := $(patsubst -I%,-isystem %,$(shell $(LLVM_CONFIG) --cxxflags))

# An LLVM that was built against libc++ needs a clang++ that has libc++'s headers.
ifneq ($(and $(filter -stdlib=libc++,$(LLVM_FLAGS)),$(filter default,$(origin CXX))),)
CXX := $(shell for it in clang++ $$(seq -f 'clang++-%g' 30 -1 19); do \
  $$it -stdlib=libc++ -E -include version -xc++ /dev/null >/dev/null 2>&1 && echo $$it && exit; \
  done; echo clang++)
endif

$(OUT): $(wildcard *.cpp *.h)
	mkdir -p $(@D)
	$(CXX) $(LLVM_FLAGS) $(CXXFLAGS) -fPIC -shared Plugin.cpp -o $@.tmp
	mv $@.tmp $@
