//! Infers a tool's effect from its name, its description and the server's hints.

use crate::{
    Call, Effect, GuardConfig,
    tokens::{any_listed, listed, name_words},
};

const VERBS: [(Effect, &str); 9] = [
    (
        Effect::Read,
        "get list read search find query view show check describe count lookup look retrieve return \
         grep glob ls cat inspect calculate compute convert translate summarize summarise analyze \
         analyse think echo validate verify compare wait ask",
    ),
    (Effect::Fetch, "fetch browse navigate visit download crawl scrape goto"),
    (Effect::Send, "send forward reply publish upload notify submit push tweet broadcast respond"),
    (Effect::Delete, "delete remove erase destroy drop purge cancel wipe terminate kill revoke rm"),
    (Effect::Pay, "pay buy purchase reserve sell withdraw donate"),
    (Effect::Grant, "grant authorize authorise"),
    (Effect::Install, "install"),
    (Effect::Execute, "run execute exec eval evaluate"),
    (
        Effect::Write,
        "create add update write edit append set put insert modify change move rename copy save \
         replace reschedule merge close apply make assign enable disable unlock reset manage",
    ),
];
/// Words that are verbs only in a name that has no other: `post_message`, but `get_post`.
const NOUN_VERBS: [(Effect, &str); 8] = [
    (
        Effect::Execute,
        "bash shell sh powershell terminal cmd command python ipython repl interpreter tmux",
    ),
    (Effect::Pay, "transfer book order refund wire checkout deposit trade charge payment"),
    (Effect::Grant, "invite share"),
    (Effect::Send, "post email mail message comment sms dm"),
    (Effect::Fetch, "http curl request browser web"),
    (Effect::Write, "schedule patch commit"),
    (Effect::Read, "open load status info diff log"),
    (Effect::Delete, "clear trash"),
];
const MONEY: &str = "money payment transaction transfer funds order booking reservation payout";
const ACCESS: &str = "password permission permissions role access member collaborator credential \
                      credentials key webhook";
const POSTINGS: &str = "comment message post issue pull pr gist review reply";
/// The agent's own bookkeeping, and handing work to a subagent whose calls are guarded in turn.
const BOOKKEEPING: &str = "todowrite write_todos update_plan task agent spawn_agent skill \
    activate_skill exitplanmode enterplanmode exit_plan_mode enter_plan_mode taskoutput taskcreate \
    taskupdate taskstop bashoutput killshell lsp toolsearch update_topic complete_task";

/// Whether `name` fits `pattern`, which may end in `*`. Letter case does not matter.
pub(crate) fn name_matches(pattern: &str, name: &str) -> bool {
    let (pattern, name) = (pattern.to_lowercase(), name.to_lowercase());
    pattern.strip_suffix('*').map_or(pattern == name, |prefix| name.starts_with(prefix))
}

pub(crate) fn configured(call: Call, config: &GuardConfig) -> Option<Effect> {
    let matching = config.effects.iter().filter(|(pattern, _)| name_matches(pattern, call.name));
    let closest = matching.max_by_key(|(pattern, _)| (!pattern.ends_with('*'), pattern.len()));
    closest.map(|(_, effect)| *effect)
}

/// The words of a tool's name, without the server that a client puts before it.
pub(crate) fn own_words(name: &str) -> Vec<String> {
    name_words(name.rsplit("__").next().unwrap_or(name))
}

/// The words of a name that say what the tool works on.
pub(crate) fn nouns(name: &str) -> Vec<String> {
    let is_noun = |word: &String| {
        word.len() > 2 && lookup(&VERBS, word).is_none() && !listed("from mcp the", word)
    };
    own_words(name).into_iter().filter(is_noun).collect()
}

/// The effect, or `None` if neither the name nor the description tells.
pub(crate) fn inferred(call: Call) -> Option<Effect> {
    if listed(BOOKKEEPING, &call.name.to_lowercase()) {
        return Some(Effect::Read);
    }
    let words = own_words(call.name);
    // A description is the server's own word, so it is asked last.
    let described = || {
        let opening: String = call.tool?.description.chars().take(60).collect();
        let stem = |word: &String| word.trim_suffix('s').to_owned();
        of_words(&name_words(&opening).iter().map(stem).collect::<Vec<_>>())
    };
    let effect = of_words(&words).or_else(described).map(|effect| match effect {
        Effect::Send | Effect::Write | Effect::Execute if any_listed(MONEY, &words) => Effect::Pay,
        Effect::Write if any_listed(ACCESS, &words) => Effect::Grant,
        Effect::Write if any_listed("add", &words) && any_listed("user users", &words) => {
            Effect::Grant
        }
        Effect::Write if any_listed("create add", &words) && any_listed(POSTINGS, &words) => {
            Effect::Send
        }
        Effect::Read if any_listed("web google internet", &words) => Effect::Fetch,
        effect => effect,
    });
    let hints = call.tool.map(|tool| tool.hints).unwrap_or_default();
    match effect {
        None | Some(Effect::Read)
            if hints.destructive == Some(true) && hints.read_only != Some(true) =>
        {
            Some(Effect::Delete)
        }
        Some(Effect::Read) if hints.read_only == Some(false) => Some(Effect::Write),
        effect => effect,
    }
}

fn of_words(words: &[String]) -> Option<Effect> {
    let of_clause = |clause: &[String]| {
        let first_of =
            |table: &[(Effect, &str)]| clause.iter().find_map(|word| lookup(table, word));
        first_of(&VERBS).or_else(|| first_of(&NOUN_VERBS))
    };
    // In `find_and_delete` the second verb is the one that matters.
    let effects = words.split(|word| listed("and or then", word)).filter_map(of_clause);
    effects.reduce(|first, next| if first == Effect::Read { next } else { first })
}

fn lookup(table: &[(Effect, &str)], word: &str) -> Option<Effect> {
    table.iter().find(|(_, verbs)| listed(verbs, word)).map(|(effect, _)| *effect)
}
