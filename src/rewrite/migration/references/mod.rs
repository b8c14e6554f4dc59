//! Makes every reference to a changed attribute give what it gave before.
//!
//! `validate` cannot be relied on here: `try` hides a stale reference. So each expression is
//! evaluated as far as to know which of the provider's objects it holds.

mod attribute;
mod known;
mod names;

use known::Known;
use names::{Bindings, Resolver};

use super::{Migration, Note, Pass, Problem};
use crate::config::{Loader, Module};
use crate::hcl::expr::{Call, Expr, ExprKind, Loop, ScopedArgument, Step, StepKind};
use crate::hcl::{Item, Span, Value};
use crate::rewrite::expression::ExpressionRewriter;

pub(super) fn follow(migration: &Migration, loader: &Loader, module: &Module) -> Pass {
    let resolver = Resolver::new(migration, loader, module, 0);
    let mut pass = Pass::default();
    let reaches_others = !module.calls.is_empty() || module.blocks("run").next().is_some();
    if !reaches_others && migration.blocks_in(module).is_empty() {
        return pass;
    }
    for top in module.files.iter().flat_map(|file| file.items()) {
        if top.is("terraform") || top.is("variable") {
            continue;
        }
        // A test's run may be of another module, whose resources it then reads.
        let other = top.items().blocks("module").find(|_| top.is("run"));
        let Some(other) = other else {
            follow_block(&resolver, top, &mut pass);
            continue;
        };
        if let Some(source) = other.get("source").and_then(Value::string)
            && source.starts_with('.')
        {
            let tested = loader.module(&module.dir().join(&*source), migration.tool);
            follow_block(
                &Resolver::new(migration, loader, &tested, 0),
                top,
                &mut pass,
            );
        }
    }
    pass
}

fn follow_block(resolver: &Resolver, top: Item, pass: &mut Pass) {
    for argument in top.scoped_arguments() {
        follow_argument(resolver, top, &argument, pass);
    }
}

fn follow_argument(resolver: &Resolver, top: Item, argument: &ScopedArgument, pass: &mut Pass) {
    let value = argument.item.value();
    let expression = match value.parse() {
        Ok(expression) => expression,
        // In JSON, prose such as a description need not be a valid template.
        Err(_) if value.file.is_json => return,
        Err(error) => {
            let cause = error.cause;
            pass.problems
                .push((value.location(), Problem::Unreadable { cause }));
            return;
        }
    };
    let mut follower = Follower::new(resolver, value, resolver.bindings(top, argument));
    let is_in_lifecycle = argument.parent.is("lifecycle");
    follower.wants_addresses = is_in_lifecycle || argument.item.is("depends_on");
    if is_in_lifecycle && argument.item.is("ignore_changes") {
        follower.ignored_changes(&expression, &resolver.instance_of(top));
    } else {
        let known = follower.evaluate(&expression);
        let leaves_module = top.is("output") && argument.item.is("value")
            || top.is("module") && !argument.item.is("depends_on") && !argument.item.is("for_each");
        if leaves_module && let Some((key, names)) = known.changed_names() {
            pass.notes
                .push((value.location(), Note::Escapes { key, names }));
        }
    }
    for problem in follower.problems {
        pass.problems.push((value.location(), problem));
    }
    for note in follower.notes {
        pass.notes.push((value.location(), note));
    }
    pass.edits.extend(follower.rewriter.into_edits());
}

/// Evaluates one argument, and collects the changes to it.
struct Follower<'a, 'm> {
    resolver: &'a Resolver<'a, 'm>,
    bindings: Bindings<'m>,
    rewriter: ExpressionRewriter<'a>,
    problems: Vec<Problem>,
    notes: Vec<Note>,
    /// In `lifecycle` a reference is an address, which has no function call or splat.
    wants_addresses: bool,
    /// Counts the steps in brackets that were added, which would end a `.*`.
    added_brackets: usize,
}

/// Where in a traversal some steps stand.
#[derive(Clone, Copy)]
struct Position {
    /// The offset at which the whole traversal starts.
    start: usize,
    is_in_splat: bool,
}

impl<'a, 'm> Follower<'a, 'm> {
    fn new(resolver: &'a Resolver<'a, 'm>, value: Value<'a>, bindings: Bindings<'m>) -> Self {
        Self {
            resolver,
            bindings,
            rewriter: ExpressionRewriter::new(value),
            problems: Vec::new(),
            notes: Vec::new(),
            wants_addresses: false,
            added_brackets: 0,
        }
    }

    fn ignored_changes(&mut self, list: &Expr, resource: &Known<'m>) {
        for child in list.children() {
            let Some(reference) = child.expr.as_reference() else {
                continue;
            };
            let mut steps = vec![Step {
                span: reference.root_span,
                kind: StepKind::Attribute(reference.root.into()),
            }];
            steps.extend_from_slice(reference.steps);
            self.steps(resource.clone(), &steps, position_of(child.expr));
        }
    }

    fn evaluate(&mut self, expression: &Expr) -> Known<'m> {
        match &expression.kind {
            ExprKind::Variable(name) => return self.bindings.get(name).unwrap_or_default(),
            ExprKind::Traversal { base, steps } => return self.traversal(expression, base, steps),
            _ => {}
        }
        let mut values = Vec::new();
        for child in expression.children() {
            let outer = self.bindings.clone();
            for head in child.loops {
                self.bind(head);
            }
            values.push(self.evaluate(child.expr));
            self.bindings = outer;
        }
        match &expression.kind {
            ExprKind::Call(call) => self.call(call, values),
            ExprKind::Tuple(_) => Known::any(values).many(),
            ExprKind::Object(members) => {
                let keys = members.iter().map(|member| member.key.constant());
                Known::record(keys.zip(values.into_iter().skip(1).step_by(2)))
            }
            ExprKind::For(each) => {
                let value = values.swap_remove(1 + usize::from(each.key.is_some()));
                if each.groups {
                    return value.many().many();
                }
                value.many()
            }
            ExprKind::Conditional { .. } => Known::any(values.split_off(1)),
            _ if expression.unwrapped().span != expression.span => Known::any(values),
            _ => Known::Nothing,
        }
    }

    fn bind(&mut self, head: &Loop) {
        // The collection is changed where it is evaluated as a child of its own.
        let value = self.rewriter.value();
        let mut silent = Follower::new(self.resolver, value, self.bindings.clone());
        let element = silent.evaluate(&head.collection).element();
        if let Some(key_name) = &head.key_name {
            self.bindings.set(key_name, Known::Nothing);
        }
        self.bindings.set(&head.value_name, element);
    }

    fn call(&mut self, call: &Call, mut values: Vec<Known<'m>>) -> Known<'m> {
        if call.expands_last
            && let Some(last) = values.pop()
        {
            values.push(last.element());
        }
        let first = values.first().cloned().unwrap_or_default();
        match call.name.as_str() {
            "lookup" => {
                let name = call.arguments.get(1).and_then(Expr::constant);
                self.look_up(&first, name.as_deref())
            }
            "one" | "element" => first.element(),
            "values" => first.element().many(),
            "flatten" => first.innermost().many(),
            "zipmap" => values.pop().unwrap_or_default(),
            "try" | "coalesce" | "coalescelist" | "concat" | "merge" | "setunion" | "tolist"
            | "toset" | "tomap" | "slice" | "reverse" | "distinct" | "sensitive"
            | "nonsensitive" => Known::any(values),
            _ => Known::Nothing,
        }
    }

    fn traversal(&mut self, whole: &Expr, base: &Expr, steps: &[Step]) -> Known<'m> {
        for step in steps {
            if let StepKind::Index(key) = &step.kind {
                self.evaluate(key);
            }
        }
        let (known, rest) = match &base.kind {
            ExprKind::Variable(root) if self.bindings.get(root).is_none() => {
                self.resolver.resolve(root, steps)
            }
            _ => (self.evaluate(base), steps),
        };
        self.steps(known, rest, position_of(whole))
    }

    fn steps(&mut self, mut known: Known<'m>, mut steps: &[Step], at: Position) -> Known<'m> {
        while let Some((step, rest)) = steps.split_first() {
            steps = rest;
            known = match (&known, &step.kind) {
                (Known::Nothing, _) => break,
                (_, StepKind::Splat) => {
                    return self.steps(known.splatted(), rest, at.in_splat()).many();
                }
                (_, StepKind::LegacySplat) => {
                    let is_inside =
                        |next: &&Step| !matches!(next.kind, StepKind::Index(_) | StepKind::Splat);
                    let (inside, outside) =
                        rest.split_at(rest.iter().take_while(is_inside).count());
                    steps = outside;
                    self.legacy_splat(&known, step, inside, !outside.is_empty(), at)
                }
                (Known::Object(object), _) => {
                    let (known, rest) = self.attribute(object, step, rest, at);
                    steps = rest;
                    known
                }
                _ => known.member(step.name()),
            };
        }
        known
    }

    fn legacy_splat(
        &mut self,
        known: &Known<'m>,
        splat: &Step,
        inside: &[Step],
        goes_on: bool,
        at: Position,
    ) -> Known<'m> {
        let brackets_before = self.added_brackets;
        let each = self.steps(known.splatted(), inside, at.in_splat());
        if self.added_brackets > brackets_before {
            self.rewriter.replace(splat.span, "[*]");
            if goes_on && let Some(last) = inside.last() {
                self.rewriter.wrap(at.up_to(last), "(", ")");
            }
        }
        each.many()
    }
}

fn position_of(traversal: &Expr) -> Position {
    Position {
        start: traversal.span.start(),
        is_in_splat: false,
    }
}

impl Position {
    fn in_splat(self) -> Self {
        Self {
            is_in_splat: true,
            ..self
        }
    }

    fn up_to(self, step: &Step) -> Span {
        Span::new(self.start, step.span.end())
    }
}
