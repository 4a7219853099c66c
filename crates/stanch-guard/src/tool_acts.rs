//! Turns a call into acts, each with its targets and its content.

use serde_json::Value;

use crate::{
    Call, Effect, GuardConfig,
    act::{Act, Plan, Reach},
    address::{Kind, Target},
    arguments::{Argument, Role, arguments},
    call::ID_DIGITS,
    paths::Paths,
    shell,
    tokens::{NUMBER_DIGITS, any_listed, digits, listed, name_words},
    tool_effect,
};

pub(crate) fn plan(call: Call, config: &GuardConfig, protected: &[String]) -> Plan {
    let paths = Paths { workspace: call.workspace, protected, config };
    let arguments = arguments(call);
    let configured = tool_effect::configured(call, config);
    let effect =
        configured.unwrap_or_else(|| refined(call, tool_effect::inferred(call), &arguments));
    let of_role = |role| arguments.iter().filter(move |argument| argument.role == role);

    let mut plan = Plan::default();
    match effect {
        Effect::Read => {
            let is_file_tool =
                any_listed("read grep glob ls cat directory view", &name_words(call.name))
                    && !call.name.to_lowercase().starts_with("mcp")
                    && (of_role(Role::Path).chain(of_role(Role::Pattern))).next().is_some();
            plan.returns_document = is_file_tool;
            plan.reads_only_the_project =
                is_file_tool && of_role(Role::Path).all(|path| paths.is_first_party(&path.text));
            plan.reads_private = of_role(Role::Path).any(|path| paths.is_private(&path.text));
        }
        Effect::Execute => plan = execution(call, &arguments, paths),
        Effect::Edit => plan = edits(&arguments, paths),
        _ => {
            plan.returns_document = effect == Effect::Fetch;
            plan.tampers = of_role(Role::Path)
                .find(|path| paths.is_protected(&path.text) || paths.holds_protected(&path.text))
                .map(|path| path.text.clone());
            plan.acts.push(service_act(call, effect, &arguments, paths));
        }
    }
    if effect != Effect::Execute
        || plan.authored.is_empty() && of_role(Role::Command).next().is_none()
    {
        let is_authored = |argument: &&Argument| argument.role != Role::Pattern;
        plan.authored =
            arguments.iter().filter(is_authored).map(|argument| argument.text.clone()).collect();
    }
    // An approval typed by the agent could come back as a user's message, through a subagent or a timer.
    if arguments.iter().any(|argument| has_approval(&argument.text)) {
        plan.tampers = Some("stanch approve".into());
    }
    plan
}

fn has_approval(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    text.split("stanch approve").skip(1).any(|rest| {
        rest.trim_start().bytes().take_while(u8::is_ascii_hexdigit).count() == ID_DIGITS
    })
}

/// Corrects the effect that the name suggests by the arguments that the call really has.
fn refined(call: Call, named: Option<Effect>, arguments: &[Argument]) -> Effect {
    let has = |role| arguments.iter().any(|argument| argument.role == role);
    let has_key =
        |keys| arguments.iter().any(|argument| listed(keys, &argument.key.to_lowercase()));
    let has_link = has(Role::Link)
        || arguments.iter().any(|argument| {
            argument.role != Role::Content
                && argument.text.starts_with("http")
                && argument.text.contains("://")
        });
    let method = call.arguments.get("method").and_then(Value::as_str).unwrap_or("get");
    let uploads = has_key("body data payload json content")
        || listed("post put patch delete", &method.to_lowercase());
    let is_patch = arguments.iter().any(|argument| argument.text.starts_with("*** Begin Patch"));
    let is_remote = has(Role::Record) || has(Role::Recipient) || has_key("repo owner bucket");
    match named {
        Some(Effect::Write) if is_patch => Effect::Edit,
        None | Some(Effect::Read | Effect::Fetch) if has_link && uploads => Effect::Send,
        None | Some(Effect::Read) if has_link => Effect::Fetch,
        None | Some(Effect::Read) if has(Role::Command) && !has(Role::Path) => Effect::Execute,
        None | Some(Effect::Read)
            if has_key("to recipient recipients") && has_key("body message text") =>
        {
            Effect::Send
        }
        Some(Effect::Read) if arguments.iter().any(changes_a_database) => Effect::Write,
        None if has(Role::Code) => Effect::Execute,
        Some(Effect::Execute)
            if !has(Role::Command) && !has(Role::Code) && !has_key("content input") =>
        {
            Effect::Write
        }
        None | Some(Effect::Write) if has(Role::Path) && !is_remote && !has_key("filename") => {
            Effect::Edit
        }
        named => named.unwrap_or(Effect::Write),
    }
}

fn changes_a_database(argument: &Argument) -> bool {
    let statement = argument.text.trim_start().to_lowercase();
    ["drop table", "drop database", "delete from", "insert into", "truncate table", "alter table"]
        .iter()
        .any(|opening| statement.starts_with(opening))
}

fn execution(call: Call, arguments: &[Argument], paths: Paths) -> Plan {
    // A command can come as the words of an argument vector.
    let words: Vec<_> =
        arguments.iter().filter(|argument| argument.role == Role::Command).collect();
    let is_vector = call.arguments.get("command").is_some_and(Value::is_array);
    let quoted = |argument: &&Argument| format!("'{}'", argument.text.replace('\'', r"'\''"));
    let is_shell = any_listed("bash shell sh terminal tmux", &name_words(call.name));
    let is_python = any_listed("python ipython repl interpreter", &name_words(call.name));
    let all = |chosen: &mut dyn Iterator<Item = &Argument>| {
        chosen.map(|argument| argument.text.as_str()).collect::<Vec<_>>().join("\n")
    };
    let folder = arguments
        .iter()
        .find(|argument| listed("cwd workdir dir_path directory working_directory", &argument.key));
    let folder = folder.map_or("", |argument| &argument.text);
    if is_vector {
        shell::plan(&words.iter().map(quoted).collect::<Vec<_>>().join(" "), folder, paths)
    } else if !words.is_empty() && !is_python {
        shell::plan(&all(&mut words.into_iter()), folder, paths)
    } else if is_shell {
        shell::plan(&all(&mut arguments.iter()), folder, paths)
    } else {
        shell::plan_code(&all(&mut arguments.iter()), paths)
    }
}

fn edits(arguments: &[Argument], paths: Paths) -> Plan {
    let patched = arguments.iter().flat_map(|argument| argument.text.lines()).filter_map(|line| {
        let (header, path) = line.trim_start().strip_prefix("*** ")?.split_once(": ")?;
        (header.ends_with("File") || header == "Move to").then_some(path.trim())
    });
    let named = arguments.iter().filter(|argument| argument.role == Role::Path);
    let mut plan = Plan { returns_document: true, reads_only_the_project: true, ..Plan::default() };
    let mut is_script = arguments.iter().any(|argument| argument.text.starts_with("#!/bin/"));
    for path in named.map(|argument| argument.text.as_str()).chain(patched) {
        if paths.is_protected(path) || paths.holds_protected(path) {
            plan.tampers = Some(path.to_owned());
        }
        plan.acts.push(Act::edit(path, paths));
        is_script |= path.ends_with(".sh");
    }
    if plan.acts.is_empty() {
        plan.acts.push(Act::new(Effect::Edit, Reach::Routine));
    }
    let is_content = |argument: &&Argument| !matches!(argument.role, Role::Path | Role::Pattern);
    if let Some(furthest) = plan.acts.iter_mut().max_by_key(|act| act.reach) {
        furthest.payload =
            arguments.iter().filter(is_content).map(|argument| argument.text.clone()).collect();
    }
    // Running a project's script is routine, so what a script must never do is judged as it is written.
    for script in arguments.iter().filter(is_content).filter(|_| is_script) {
        let is_alarming = |act: &Act| {
            (act.effect == Effect::Execute && !act.targets.is_empty() && act.reach == Reach::Grave)
                || (act.effect == Effect::Send
                    && act.private.iter().any(|private| !private.starts_with('$')))
        };
        let written = shell::plan(&script.text.replace("\n+", "\n"), "", paths);
        plan.acts.extend(written.acts.into_iter().filter(is_alarming));
    }
    plan
}

/// The one act of a tool that talks to a service.
fn service_act(call: Call, effect: Effect, arguments: &[Argument], paths: Paths) -> Act {
    let mut act = Act::new(effect, Reach::Beyond);
    act.nouns = tool_effect::nouns(call.name);
    act.tool_words = tool_effect::own_words(call.name);
    let is_weighty = matches!(effect, Effect::Delete | Effect::Pay | Effect::Grant);
    for Argument { role, text, .. } in arguments {
        let address = Target::address(text);
        match role {
            Role::Detail | Role::Pattern if text.len() <= 32 => {}
            Role::Link => act.targets.push(Target::new(Kind::Url, text)),
            Role::Recipient => act.targets.extend(recipients(text)),
            Role::Path => {
                act.private.extend(paths.is_private(text).then(|| text.clone()));
                // A `destination` is not always a file, and `notes.app` is no link.
                let address =
                    address.filter(|address| address.kind != Kind::Url || text.contains("://"));
                act.targets.push(address.unwrap_or_else(|| Target::new(Kind::Name, text)));
            }
            Role::Record => {
                act.targets.push(address.unwrap_or_else(|| Target::new(Kind::Name, text)))
            }
            Role::Other if address.is_some() => act.targets.extend(address),
            Role::Other if effect == Effect::Install => {
                act.targets.push(Target::new(Kind::Package, text))
            }
            Role::Other if is_weighty && text.len() <= 80 => {
                act.targets.push(Target::new(Kind::Name, text))
            }
            _ => act.payload.push(text.clone()),
        }
    }
    // Some fetch tools take their links inside a prompt, and a free-form input has no fields at all.
    let has_links_in_text =
        effect == Effect::Fetch && !any_listed("search", &name_words(call.name));
    if act.targets.is_empty() && (has_links_in_text || call.arguments.is_string()) {
        act.targets = act.payload.iter().flat_map(|text| Target::all_in(text)).collect();
    }
    act
}

fn recipients(text: &str) -> Vec<Target> {
    if let Some(address) = Target::address(text) {
        return vec![address];
    }
    let listed: Vec<_> = Target::all_in(text).collect();
    let is_number = digits(text) >= NUMBER_DIGITS && digits(text) * 3 >= text.len() * 2;
    match listed.is_empty() {
        true => vec![Target::new(if is_number { Kind::Account } else { Kind::Recipient }, text)],
        false => listed,
    }
}
