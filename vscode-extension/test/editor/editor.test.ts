// The tests in real VS Code, which share one window. `cargo xtask package` builds what they install.

import "./setUp";
import "./tour";
import "./editing";
import "./typing";
import "./pipelineView";
import "./comparing";
import "./timelineView";
import "./graphView";
import "./investigating";
import "./names";
import "./llvms";
import "./assertions";
import "./reloading";
import "./crashes";
import "./checkLines";
import "./archive";
