//! Parses Python into the few kinds of statement and expression that the evaluator supports.

use std::ops::ControlFlow;
use std::rc::Rc;

use tree_sitter::{Node, ParseOptions, ParseState, Parser};

use super::value::Value;
use super::{UNKNOWN, cmake};

pub(super) enum Statement {
    Assign(Expression, Expression),
    /// This is an assignment such as `+=`. The string is the operator before the `=`.
    Update(Expression, String, Expression),
    Evaluate(Expression),
    If(Expression, Vec<Statement>, Vec<Statement>),
    For(Expression, Expression, Vec<Statement>),
    Define(String, Rc<Function>),
    Return(Expression),
    Break,
    Continue,
}

pub(super) struct Function {
    /// Each parameter has its default value.
    pub parameters: Vec<(String, Expression)>,
    pub body: Vec<Statement>,
}

pub(super) enum Expression {
    Constant(Value),
    /// These are the pieces of an f-string, or adjacent string literals.
    Joined(Vec<Expression>),
    /// This is a list, a tuple or a set.
    List(Vec<Expression>),
    Name(String),
    Attribute(Box<Expression>, String),
    Index(Box<[Expression; 2]>),
    /// Each argument has its keyword, which is empty for a positional one.
    Call(Box<Expression>, Vec<(String, Expression)>),
    Not(Box<Expression>),
    Binary(String, Box<[Expression; 2]>),
    /// The operands are the condition, and the values if it is true and if it is false.
    Conditional(Box<[Expression; 3]>),
    /// The operands are those of `[item for target in items if condition]`, in that order.
    Comprehension(Box<[Expression; 4]>),
}

/// Statements that cannot be parsed are left out.
pub(super) fn parse(text: &str) -> Vec<Statement> {
    let mut parser = Parser::new();
    let python = tree_sitter_python::LANGUAGE.into();
    (parser.set_language(&python)).expect("the grammar suits this version of tree-sitter");
    let mut reports = 0;
    let mut progress = |_: &ParseState| {
        reports += 1;
        match reports < MAX_PROGRESS_REPORTS {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        }
    };
    let tree = parser.parse_with_options(
        &mut |at, _| text.as_bytes().get(at..).unwrap_or_default(),
        None,
        Some(ParseOptions::new().progress_callback(&mut progress)),
    );
    let converter = Converter { text, depth: 0 };
    tree.map(|it| converter.block(Some(it.root_node())))
        .unwrap_or_default()
}

/// The parser reports once in 100 steps. Its recovery from errors can take very many.
const MAX_PROGRESS_REPORTS: usize = 2000;
const MAX_DEPTH: usize = 64;
const UNKNOWN_VALUE: Expression = Expression::Constant(Value::Unknown);

#[derive(Clone, Copy)]
struct Converter<'a> {
    text: &'a str,
    depth: usize,
}

impl<'a> Converter<'a> {
    fn deeper(self) -> Option<Self> {
        let depth = self.depth + 1;
        (depth <= MAX_DEPTH).then_some(Self { depth, ..self })
    }

    fn text(self, node: Option<Node>) -> &'a str {
        let text = node.and_then(|it| self.text.get(it.byte_range()));
        text.unwrap_or_default()
    }

    fn block(self, node: Option<Node>) -> Vec<Statement> {
        let Some(inner) = self.deeper() else {
            return Vec::new();
        };
        let statements = children(node).into_iter();
        statements.flat_map(|it| inner.statement(it)).collect()
    }

    fn statement(self, node: Node) -> Vec<Statement> {
        let field = |name| node.child_by_field_name(name);
        let value = |name| self.expression(field(name));
        vec![match node.kind() {
            "expression_statement" => return self.block(Some(node)),
            "assignment" => Statement::Assign(value("left"), value("right")),
            "augmented_assignment" => {
                let operator = self.text(field("operator")).trim_end_matches('=');
                Statement::Update(value("left"), operator.to_owned(), value("right"))
            }
            "call" => Statement::Evaluate(self.expression(Some(node))),
            "if_statement" => {
                let mut cursor = node.walk();
                let others =
                    Vec::from_iter(node.children_by_field_name("alternative", &mut cursor));
                return self.branches(node, &others);
            }
            "for_statement" => {
                Statement::For(value("left"), value("right"), self.block(field("body")))
            }
            // A `while` is treated as a loop over unknown items.
            "while_statement" => {
                Statement::For(UNKNOWN_VALUE, UNKNOWN_VALUE, self.block(field("body")))
            }
            // The evaluator assumes that no exception is raised.
            "try_statement" | "with_statement" => return self.block(field("body")),
            "function_definition" => {
                let parameters = children(field("parameters")).into_iter().map(|it| {
                    let name = self.text(it.named_child(0).or(Some(it)));
                    let default = self.expression(it.child_by_field_name("value"));
                    (name.to_owned(), default)
                });
                let function = Function {
                    parameters: parameters.collect(),
                    body: self.block(field("body")),
                };
                Statement::Define(self.text(field("name")).to_owned(), Rc::new(function))
            }
            "return_statement" => Statement::Return(self.expression(node.named_child(0))),
            "break_statement" => Statement::Break,
            "continue_statement" => Statement::Continue,
            _ => return Vec::new(),
        }]
    }

    /// Converts an `if`, `elif` or `else` clause, with the clauses that follow it.
    fn branches(self, clause: Node, others: &[Node]) -> Vec<Statement> {
        let field = |name| clause.child_by_field_name(name);
        if clause.kind() == "else_clause" {
            return self.block(field("body"));
        }
        let otherwise = match (others.split_first(), self.deeper()) {
            (Some((next, rest)), Some(inner)) => inner.branches(*next, rest),
            _ => Vec::new(),
        };
        let condition = self.expression(field("condition"));
        let then = self.block(field("consequence"));
        vec![Statement::If(condition, then, otherwise)]
    }

    fn expression(self, node: Option<Node>) -> Expression {
        let node = node.filter(|it| !it.has_error());
        let known = self.deeper().zip(node);
        let known = known.and_then(|(inner, node)| inner.known_expression(node));
        known.unwrap_or(UNKNOWN_VALUE)
    }

    fn known_expression(self, node: Node) -> Option<Expression> {
        let field = |name| node.child_by_field_name(name);
        let value = |name| self.expression(field(name));
        let convert = |it: Node| self.expression(Some(it));
        let all = || Vec::from_iter(children(Some(node)).into_iter().map(convert));
        let text = self.text(Some(node));
        Some(match node.kind() {
            "identifier" => Expression::Name(text.to_owned()),
            "true" => Expression::Constant(Value::Number(1)),
            "false" => Expression::Constant(Value::Number(0)),
            "none" => Expression::Constant(Value::None),
            "integer" => Expression::Constant(Value::Number(text.parse().ok()?)),
            "string" => self.string(node),
            "concatenated_string" => Expression::Joined(all()),
            "list" | "tuple" | "set" | "expression_list" | "pattern_list" | "tuple_pattern" => {
                Expression::List(all())
            }
            "parenthesized_expression" => all().pop()?,
            "attribute" => {
                let name = self.text(field("attribute")).to_owned();
                Expression::Attribute(Box::new(value("object")), name)
            }
            "subscript" => Expression::Index(Box::new([value("value"), value("subscript")])),
            "list_comprehension" | "set_comprehension" | "generator_expression" => {
                let (clause, condition) = match children(Some(node))[..] {
                    [_, clause] => (clause, Expression::Constant(Value::Number(1))),
                    [_, clause, filter] if filter.kind() == "if_clause" => {
                        (clause, self.expression(filter.named_child(0)))
                    }
                    _ => return None,
                };
                let [target, items] =
                    ["left", "right"].map(|it| self.expression(clause.child_by_field_name(it)));
                Expression::Comprehension(Box::new([value("body"), target, items, condition]))
            }
            "call" => {
                let arguments = match field("arguments")? {
                    only if only.kind() == "generator_expression" => vec![only],
                    list => children(Some(list)),
                };
                let arguments = arguments.into_iter().map(|it| match it.kind() {
                    "keyword_argument" => (
                        self.text(it.child_by_field_name("name")).to_owned(),
                        self.expression(it.child_by_field_name("value")),
                    ),
                    _ => (String::new(), self.expression(Some(it))),
                });
                Expression::Call(Box::new(value("function")), arguments.collect())
            }
            "not_operator" => Expression::Not(Box::new(value("argument"))),
            "binary_operator" | "boolean_operator" => {
                let operator = field("operator")?.kind().to_owned();
                Expression::Binary(operator, Box::new([value("left"), value("right")]))
            }
            "comparison_operator" => {
                let operator = field("operators")?.kind().to_owned();
                Expression::Binary(operator, all().try_into().ok()?)
            }
            "conditional_expression" => {
                let [then, condition, otherwise] = all().try_into().ok()?;
                Expression::Conditional(Box::new([condition, then, otherwise]))
            }
            _ => return None,
        })
    }

    fn string(self, node: Node) -> Expression {
        let prefix = self.text(node.named_child(0)).to_ascii_lowercase();
        let piece = |piece: Node| match piece.kind() {
            "string_content" => {
                let mut text = self.text(Some(piece)).to_owned();
                if prefix.contains('f') {
                    text = text.replace("{{", "{").replace("}}", "}");
                }
                if !prefix.contains('r') {
                    text = unescape(&text);
                }
                let text = text.replace(cmake::UNKNOWN_VARIABLE, &UNKNOWN.to_string());
                Some(Expression::Constant(Value::text(text)))
            }
            "interpolation" if piece.named_child_count() == 1 => {
                Some(self.expression(piece.named_child(0)))
            }
            "interpolation" => Some(UNKNOWN_VALUE),
            _ => None,
        };
        Expression::Joined(children(Some(node)).into_iter().filter_map(piece).collect())
    }
}

/// Returns the named children, without comments and line continuations.
fn children(node: Option<Node>) -> Vec<Node> {
    let Some(node) = node else {
        return Vec::new();
    };
    let mut cursor = node.walk();
    let all = node.named_children(&mut cursor);
    all.filter(|it| !it.is_extra()).collect()
}

fn unescape(text: &str) -> String {
    let mut plain = String::new();
    let mut chars = text.chars();
    while let Some(char) = chars.next() {
        match (char == '\\').then(|| chars.next()).flatten() {
            None => plain.push(char),
            Some('\n') => {}
            Some('n') => plain.push('\n'),
            Some('t') => plain.push('\t'),
            Some(escaped @ ('\\' | '\'' | '"')) => plain.push(escaped),
            Some(other) => plain.extend(['\\', other]),
        }
    }
    plain
}
