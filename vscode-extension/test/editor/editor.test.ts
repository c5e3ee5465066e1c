// Runs all editor tests in one VS Code window. `cargo xtask package` builds the VSIX that they
// install.

import "./trustAndStatus";
import "./tour";
import "./editing";
import "./typing";
import "./pipelineView";
import "./comparing";
import "./timelineView";
import "./graphView";
import "./backEnd";
import "./fromSource";
import "./comparingLlvms";
import "./investigating";
import "./miscompiles";
import "./markupInNames";
import "./llvmSelection";
import "./assertionsBuild";
import "./reloading";
import "./crashes";
import "./checkLines";
import "./archive";
