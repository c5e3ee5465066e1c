import os

import lit.formats
from lit.llvm import llvm_config
from lit.llvm.subst import ToolSubst

config.name = "out-of-tree"
config.test_format = lit.formats.ShTest()
config.suffixes = [".ll"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.dirname(__file__)

tools = [ToolSubst("%opt", "opt"), ToolSubst("%FileCheck", "FileCheck"), "opt", "FileCheck"]
llvm_config.add_tool_substitutions(tools, config.llvm_tools_dir)

plugins = [f"-load-pass-plugin=%shlibdir/lib{name}%shlibext" for name in ("FindAdds", "SplitAdds")]
config.substitutions.append(("%loadall", " ".join(plugins)))
config.substitutions.append(("%shlibdir", config.library_dir))
config.substitutions.append(("%shlibext", config.library_suffix))
