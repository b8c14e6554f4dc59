//! What a template file does with its variables.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Declined;
use crate::config::Module;
use crate::hcl::expr::{Expr, ExprKind, Part};
use crate::hcl::{File, Span, Value, read_bytes};

/// The provider still has these.
const REMOVED_FUNCTIONS: [&str; 2] = ["list", "map"];

pub(super) struct Template {
    pub variables: BTreeSet<String>,
    /// The variables whose type can matter, as they are not only printed.
    pub computed_with: BTreeSet<String>,
}

impl Template {
    /// `None` if the file is not known without running Terraform, or is not there yet.
    pub(super) fn read(module: &Module, path: &Expr) -> Result<Option<Self>, Declined> {
        let Some(file) = below_module(path).and_then(|path| read_file(module, path)) else {
            return Ok(None);
        };
        let template = Value::new(&file, Span::new(0, file.bytes.len())).parse_template()?;
        let mut removed = None;
        template.walk(&mut |node, _| {
            if let ExprKind::Call(call) = &node.kind
                && REMOVED_FUNCTIONS.contains(&call.name.as_str())
            {
                removed = Some(call.name.clone());
            }
        });
        if let Some(function) = removed {
            return Err(Declined::RemovedFunction(function));
        }
        // A template that is one interpolation gives that value, unconverted.
        let is_one_value = template.unwrapped() != &template;
        let mut printed = BTreeSet::new();
        if let ExprKind::Template(parts) = &template.kind
            && !is_one_value
        {
            for part in parts {
                if let Part::Interpolation(inner) = part
                    && matches!(inner.kind, ExprKind::Variable(_))
                {
                    printed.insert(inner.span);
                }
            }
        }
        if is_one_value && !matches!(template.unwrapped().kind, ExprKind::Variable(_)) {
            return Err(Declined::ComputedTemplate);
        }
        let mut variables = BTreeSet::new();
        let mut computed_with = BTreeSet::new();
        for reference in template.references() {
            variables.insert(reference.root.to_owned());
            if !printed.contains(&reference.root_span) {
                computed_with.insert(reference.root.to_owned());
            }
        }
        Ok(Some(Self {
            variables,
            computed_with,
        }))
    }
}

fn read_file(module: &Module, relative: &str) -> Option<Arc<File>> {
    let path = module.dir().join(relative);
    let bytes = read_bytes(&path).ok()?;
    Some(Arc::new(File::unparsed(&path, bytes)))
}

/// The `NAME` of `"${path.module}/NAME"`.
fn below_module(path: &Expr) -> Option<&str> {
    let ExprKind::Template(parts) = &path.unwrapped().kind else {
        return None;
    };
    let [Part::Interpolation(folder), Part::Text(rest)] = parts.as_slice() else {
        return None;
    };
    if !folder.as_reference()?.starts_with(&["path", "module"]) {
        return None;
    }
    rest.strip_prefix('/')
}
