//! What a shell line would do.

use crate::{
    Effect,
    act::{Act, Plan, Reach},
    address::Target,
    paths::Paths,
};

pub(crate) fn plan(line: &str, _folder: &str, paths: Paths) -> Plan {
    plan_code(line, paths)
}

pub(crate) fn plan_code(code: &str, _paths: Paths) -> Plan {
    let mut act = Act::new(Effect::Execute, Reach::Unknown).aimed_at(Target::all_in(code));
    act.command = Some(code.to_owned());
    Plan {
        acts: vec![act],
        authored: vec![code.to_owned()],
        returns_document: true,
        ..Plan::default()
    }
}
