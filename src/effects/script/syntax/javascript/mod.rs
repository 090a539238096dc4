//! JavaScript and TypeScript, parsed by oxc.

mod definitions;
mod expressions;

use oxc_allocator::Allocator;
use oxc_ast::ast::{self, Statement};
use oxc_parser::{ParseOptions, Parser};
use oxc_span::SourceType;

use super::{Depth, Failure, Grammar};
use crate::effects::script::tree::{Dialect, FILE, Labels, Node, label};

struct Lowering {
    dialect: Dialect,
    depth: Depth,
    /// The names of the labelled statements around the one that is being lowered.
    labels: Vec<String>,
    /// The label for `continue NAME` that the next loop takes.
    next_round: Labels,
    /// The function that is being lowered reads `arguments`.
    reads_arguments: bool,
}

pub(super) fn lower(code: &str, grammar: Grammar, dialect: Dialect) -> Result<Node, Failure> {
    let (module, typed) = (SourceType::mjs().with_jsx(true), SourceType::ts().with_module(true));
    let script = SourceType::cjs();
    // Node strips types from any code that does not parse without.
    let kinds =
        if grammar == Grammar::TypeScript { [typed, typed.with_jsx(true), script] } else { [module, script, typed] };
    for kind in kinds {
        if kind.is_typescript()
            && grammar != Grammar::TypeScript
            && super::nesting::is_too_deep(code, Grammar::TypeScript)
        {
            break;
        }
        let allocator = Allocator::default();
        let options =
            ParseOptions { allow_return_outside_function: true, preserve_parens: false, ..ParseOptions::default() };
        let parsed = Parser::new(&allocator, code, kind).with_options(options).parse();
        if !parsed.panicked {
            let mut lowering = Lowering {
                dialect,
                depth: Depth::default(),
                labels: Vec::new(),
                next_round: 0,
                reads_arguments: false,
            };
            let tree = match (parsed.program.body.as_slice(), parsed.program.directives.last()) {
                ([], Some(only)) => super::literal(&only.expression.value),
                (statements, _) => lowering.statements(statements),
            };
            return lowering.depth.checked(tree);
        }
    }
    Err(Failure::Syntax)
}

/// A module as `import` gives it.
fn imported(source: Node) -> Node {
    Node::native("import", [source, Node::variable(FILE)])
}

fn exported(name: &str, value: Node) -> Node {
    Node::variable("exports").member(name).assign(value)
}

impl Lowering {
    /// Functions and imports come first, wherever they stand.
    fn statements(&mut self, statements: &[Statement<'_>]) -> Node {
        let rank = |statement: &&Statement<'_>| match statement {
            Statement::FunctionDeclaration(_) => 0,
            Statement::ExportDeclaration(export)
                if matches!(export.declaration, ast::Declaration::FunctionDeclaration(_)) =>
            {
                0
            }
            Statement::ImportDeclaration(_) => 1,
            _ => 2,
        };
        let mut ordered: Vec<&Statement<'_>> = statements.iter().collect();
        ordered.sort_by_key(rank);
        Node::Block(ordered.into_iter().map(|statement| self.statement(statement)).collect())
    }

    fn block(&mut self, statements: &[Statement<'_>]) -> Node {
        let block = self.statements(statements);
        if statements.iter().any(Statement::is_declaration) { block.scoped() } else { block }
    }

    fn statement(&mut self, statement: &Statement<'_>) -> Node {
        if !self.depth.enter() {
            return Node::NIL;
        }
        let node = self.any_statement(statement);
        self.depth.leave(node)
    }

    fn any_statement(&mut self, statement: &Statement<'_>) -> Node {
        let named_round = std::mem::take(&mut self.next_round);
        let body = |this: &mut Self, body| this.statement(body).labelled(named_round);
        match statement {
            Statement::ExpressionStatement(statement) => self.expression(&statement.expression),
            Statement::BlockStatement(block) => self.block(&block.body),
            Statement::IfStatement(branch) => {
                let otherwise = branch.alternate.as_ref().map_or(Node::NIL, |otherwise| self.statement(otherwise));
                self.expression(&branch.test).choose(self.statement(&branch.consequent), otherwise)
            }
            Statement::ReturnStatement(statement) => self.optional(statement.argument.as_ref()).returned(),
            Statement::ThrowStatement(statement) => self.expression(&statement.argument).throw(),
            Statement::BreakStatement(jump) => Node::Jump(self.named(jump.label.as_ref()).0),
            Statement::ContinueStatement(jump) => Node::Jump(self.named(jump.label.as_ref()).1),
            Statement::LabeledStatement(statement) => {
                let (after, round) = label::named(self.labels.len());
                self.labels.push(statement.label.name.to_string());
                self.next_round = round;
                let body = self.statement(&statement.body);
                self.labels.pop();
                body.labelled(after)
            }
            Statement::WhileStatement(it) => {
                self.expression(&it.test).repeat(body(self, &it.body), Node::NIL).labelled(label::BREAK)
            }
            Statement::DoWhileStatement(it) => {
                let step = self.expression(&it.test).choose(Node::NIL, Node::Jump(label::BREAK));
                Node::boolean(true).repeat(body(self, &it.body), step).labelled(label::BREAK)
            }
            Statement::ForStatement(it) => {
                let start = match &it.init {
                    Some(ast::ForStatementInit::VariableDeclaration(variables)) => self.variables(variables),
                    start => self.optional(start.as_ref().and_then(|start| start.as_expression())),
                };
                let test = it.test.as_ref().map_or(Node::boolean(true), |test| self.expression(test));
                let rounds = test.repeat(body(self, &it.body), self.optional(it.update.as_ref()));
                Node::Block(vec![start, rounds]).scoped().labelled(label::BREAK)
            }
            Statement::ForOfStatement(it) => {
                self.expression(&it.right).each(self.loop_target(&it.left), body(self, &it.body)).labelled(label::BREAK)
            }
            Statement::ForInStatement(it) => {
                let keys = Node::variable("__keys__").call([self.expression(&it.right)]);
                keys.each(self.loop_target(&it.left), body(self, &it.body)).labelled(label::BREAK)
            }
            Statement::SwitchStatement(switch) => self.switch(switch),
            Statement::TryStatement(it) => {
                let handler = it.handler.as_ref().map(|handler| {
                    let error =
                        handler.param.as_ref().map_or(Node::NIL, |error| self.pattern(&error.pattern, Node::Local));
                    Node::Block(vec![error.assign(Node::UNKNOWN), self.statements(&handler.body.body)]).scoped().into()
                });
                let cleanup = it.finalizer.as_ref().map_or(Node::NIL, |cleanup| self.block(&cleanup.body));
                Node::Try(self.block(&it.block.body).into(), handler, cleanup.into())
            }
            Statement::WithStatement(it) => {
                let members = Node::native("import_all", [self.expression(&it.object)]);
                Node::Block(vec![members, self.statement(&it.body)]).scoped()
            }
            _ => match (statement.as_declaration(), statement.as_module_declaration()) {
                (Some(declaration), _) => self.declaration(declaration),
                (_, Some(declaration)) => self.module_declaration(declaration),
                _ => Node::NIL,
            },
        }
    }

    fn named(&self, name: Option<&ast::LabelIdentifier<'_>>) -> (Labels, Labels) {
        let depth = name.and_then(|name| self.labels.iter().rposition(|label| label == name.name.as_str()));
        depth.map_or((label::BREAK, label::CONTINUE), label::named)
    }

    fn loop_target(&mut self, target: &ast::ForStatementLeft<'_>) -> Node {
        match target {
            ast::ForStatementLeft::VariableDeclaration(variables) => {
                variables.declarations.first().map_or(Node::NIL, |variable| self.pattern(&variable.id, Node::Local))
            }
            _ => self.target(target.to_assignment_target()),
        }
    }

    fn switch(&mut self, switch: &ast::SwitchStatement<'_>) -> Node {
        const SUBJECT: &str = "<subject>";
        const MATCHED: &str = "<matched>";
        let subject = Node::local(SUBJECT).assign(self.expression(&switch.discriminant));
        let mut nodes = vec![subject, Node::local(MATCHED).assign(Node::boolean(false))];
        for (index, case) in switch.cases.iter().enumerate() {
            let test = match &case.test {
                Some(test) => Node::variable(SUBJECT).binary("===", self.expression(test)),
                None if index + 1 == switch.cases.len() => Node::boolean(true),
                None => Node::UNKNOWN,
            };
            let body = vec![Node::variable(MATCHED).assign(Node::boolean(true)), self.statements(&case.consequent)];
            nodes.push(Node::variable(MATCHED).binary("||", test).choose(Node::Block(body), Node::NIL));
        }
        Node::Block(nodes).scoped().labelled(label::BREAK)
    }

    fn module_declaration(&mut self, declaration: &ast::ModuleDeclaration<'_>) -> Node {
        use ast::{
            ExportDefaultDeclarationKind as Default, ImportDeclarationSpecifier as Specifier,
            ModuleDeclaration as Module,
        };
        let from = |source: &ast::StringLiteral<'_>| imported(super::literal(&source.value));
        match declaration {
            Module::ImportDeclaration(import) if import.import_kind.is_value() => {
                const MODULE: &str = "<module>";
                let names = import.specifiers.iter().flatten().map(|specifier| {
                    let module = Node::variable(MODULE);
                    Node::local(&specifier.local().name).assign(match specifier {
                        Specifier::ImportSpecifier(named) => module.member(&named.imported.name()),
                        Specifier::ImportDefaultSpecifier(_) => module.member("default"),
                        Specifier::ImportNamespaceSpecifier(_) => module,
                    })
                });
                Node::Block([Node::local(MODULE).assign(from(&import.source))].into_iter().chain(names).collect())
            }
            Module::ExportDeclaration(export) => {
                let mut nodes = vec![self.declaration(&export.declaration)];
                let mut names: Vec<_> = export.declaration.id().into_iter().collect();
                if let ast::Declaration::VariableDeclaration(variables) = &export.declaration {
                    names.extend(
                        variables.declarations.iter().flat_map(|variable| variable.id.get_binding_identifiers()),
                    );
                }
                nodes.extend(names.into_iter().map(|name| exported(&name.name, Node::variable(&name.name))));
                Node::Block(nodes)
            }
            Module::ExportNamedDeclaration(export) => {
                let export_one =
                    |it: &ast::ExportSpecifier<'_>| exported(&it.exported.name(), Node::variable(&it.local.name()));
                Node::Block(export.specifiers.iter().map(export_one).collect())
            }
            Module::ExportFromDeclaration(export) => {
                let export_one = |it: &ast::ExportSpecifier<'_>| {
                    exported(&it.exported.name(), from(&export.source).member(&it.local.name()))
                };
                Node::Block(export.specifiers.iter().map(export_one).collect())
            }
            Module::ExportAllDeclaration(export) => match &export.exported {
                Some(name) => exported(&name.name(), from(&export.source)),
                None => {
                    let module = Node::native("require", [super::literal(&export.source.value), Node::variable(FILE)]);
                    Node::native("assign", [Node::variable("exports"), module])
                }
            },
            Module::ExportDefaultDeclaration(export) => {
                let (name, value) = match &export.declaration {
                    Default::FunctionDeclaration(function) => (function.id.as_ref(), self.function(function).into()),
                    Default::ClassDeclaration(class) => (class.id.as_ref(), self.class(class)),
                    other => (None, self.optional(other.as_expression())),
                };
                exported("default", name.map_or(Node::NIL, |name| Node::local(&name.name)).assign(value))
            }
            _ => Node::NIL,
        }
    }
}
