//! Formats a `.pipeline` file.

use passlens_syntax::pipeline_file::PipelineFile;

use super::tree::{self, ElementNode, NodeKind};

const WIDTH: usize = 80;
const INDENT: &str = "  ";

/// Returns the formatted text with `\n` line ends, or None if the pipeline has a syntax error.
pub fn format(file: &PipelineFile, text: &str) -> Option<String> {
    let is_valid = file.invocation.pipeline.errors.is_empty();
    is_valid.then(|| format_nodes(&tree::of_file(file, text)))
}

pub(super) fn format_nodes(nodes: &[ElementNode]) -> String {
    let mut lines = Lines::default();
    lines.list(nodes, 0);
    lines.0.iter().flat_map(|it| [it.as_str(), "\n"]).collect()
}

#[derive(Default)]
struct Lines(Vec<String>);

impl Lines {
    fn list(&mut self, nodes: &[ElementNode], depth: usize) {
        let last = nodes.iter().rposition(ElementNode::is_element);
        for (index, node) in nodes.iter().enumerate() {
            if node.follows_blank && index > 0 {
                self.0.push(String::new());
            }
            match node.kind {
                NodeKind::TrailingComment => self.trailing_comment(&node.text, depth),
                NodeKind::OwnLine => self.push(depth, &node.text),
                _ => {
                    self.element(node, depth);
                    if depth > 0 || Some(index) != last {
                        self.append(",");
                    }
                }
            }
        }
    }

    fn element(&mut self, node: &ElementNode, depth: usize) {
        let fits = |text: &String| depth * INDENT.len() + text.len() < WIDTH;
        if let Some(text) = on_one_line(node).filter(fits) {
            self.push(depth, &text);
        } else if node.is_adaptor() {
            self.push(depth, &format!("{}(", node.text));
            self.list(&node.children, depth + 1);
            self.push(depth, ")");
        } else {
            self.long_pass(&node.text, depth);
        }
    }

    /// Wraps the parameters of a pass that is too long for one line.
    fn long_pass(&mut self, text: &str, depth: usize) {
        let split = text.strip_suffix('>').and_then(|it| it.rsplit_once('<'));
        let Some((name, list)) = split.filter(|it| it.1.contains(';') && !it.1.contains('>'))
        else {
            return self.push(depth, text);
        };
        self.push(depth, &format!("{name}<"));
        for (index, parameter) in list.split_inclusive(';').enumerate() {
            let used = self.0.last().map_or(0, String::len);
            match index > 0 && used + parameter.len() < WIDTH {
                true => self.append(&format!(" {parameter}")),
                false => self.push(depth + 1, parameter),
            }
        }
        self.push(depth, ">");
    }

    fn trailing_comment(&mut self, text: &str, depth: usize) {
        match self.0.last() {
            Some(line) if !line.contains('#') => self.append(&format!(" {text}")),
            _ => self.push(depth, text),
        }
    }

    fn push(&mut self, depth: usize, text: &str) {
        self.0.push(INDENT.repeat(depth) + text);
    }

    fn append(&mut self, text: &str) {
        if let Some(line) = self.0.last_mut() {
            line.push_str(text);
        }
    }
}

fn on_one_line(node: &ElementNode) -> Option<String> {
    match node.kind {
        NodeKind::Adaptor { trailing_comma } if !node.children.is_empty() => {
            let is_flat =
                !trailing_comma && node.children.iter().all(|it| it.kind == NodeKind::Pass);
            let texts: Vec<_> = node.children.iter().map(|it| it.text.as_str()).collect();
            is_flat.then(|| format!("{}({})", node.text, texts.join(", ")))
        }
        _ => Some(tree::to_text(std::slice::from_ref(node))),
    }
}
