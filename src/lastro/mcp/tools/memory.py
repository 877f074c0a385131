"""`recall`, `remember` and `rules`."""

from lastro.mcp.arguments import Arguments, Body, Count, Files, Many, Place, Source, Tuning, Word, about
from lastro.mcp.tool import Action, Tool


class Recall(Arguments):
    words: str = about("What to search for.")
    topic: Many[str] = about("Only these topics.")
    file: Place = about("Only what touches this file or folder.")
    budget: Count = about("Tokens for the answer. Default: 2,000.")
    id: str = about("Of a finding, a question or a fix.")
    page: str = about("The topic whose canonical page to read.")


class Remember(Arguments):
    title: str = about("The fact, in one line.")
    topic: Many[str] = about("The topics that it belongs to.")
    evidence: Many[str] = about("Each is 'KIND: what you saw', where KIND is static, runtime or published.")
    body: Body = about("Details, in Markdown.")
    supersedes: Many[str] = about("The ids of findings that this one corrects.")
    depends_on: Many[str] = about("The ids of findings that it rests on.")
    answers: Many[str] = about("The ids of open questions that it closes.")
    quantity: str = about("For a claim: what has the value, with its unit.")
    value: Word = about("For a claim.")
    tolerance: Word = about("For a claim: a number, or a percentage such as '1%'. Default: 0.")
    tuning: Tuning = about("For a claim: the tuning under which it holds.")
    scenario: Place = about("For a claim: the scenario's file that shows it, so that `check` can run it again.")
    measure: str = about("For a claim: that scenario's measure.")
    original: Source = about("For a claim: the engine or the recordings to run it on. Default: the remake.")
    question: str = about("What is not known, in one line.")
    id: str = about("The finding whose standing changes, or the question that is answered.")
    finding: str = about("The id of the finding that answers it.")
    by: Many[str] = about("The ids of the findings that replace it, or speak against it.")
    reason: str = about("Why its standing changes, for whoever finds it later.")


class Rules(Arguments):
    rule: str = about("The rule, in one line.")
    check: str = about("A shell command, run in the workspace, that fails if the rule is broken.")
    example: Files = about("Files with the mistake: by path from the root, their text. They are kept in the rule.")
    why: str = about("What the mistake cost.")
    name: str = about("Default: the rule's first words.")
    names: Many[str] = about("The rules to try. Default: all.")


RECALL = Tool(
    "recall",
    "Read the project's memory, before you build or guess. Do not rely on a finding whose `cite` is false.",
    Recall,
    {
        "query": Action(
            "findings query",
            "words?",
            "topic? file? budget?",
            "Search the findings, the fixes (rejected ones too) and the open questions.",
        ),
        "show": Action("findings show", "id", summary="One of those whole, with its present standing."),
        "canon": Action("canon show", "page?", summary="What is true today of a topic. With no page, the topics."),
        "questions": Action("canon questions", options="topic?", summary="The open questions."),
    },
    is_read_only=True,
)
REMEMBER = Tool(
    "remember",
    "Write to the project's memory. Nothing is ever deleted. Cite a new finding's id in knowledge/canon/TOPIC.md.",
    Remember,
    {
        "add": Action(
            "findings add",
            options="title topic evidence body? supersedes? reason? depends_on? answers? "
            "quantity? value? tolerance? tuning? scenario? measure? original?",
            summary="Add a finding. With a value it is a claim, which `check` holds against the others and runs again.",
        ),
        "ask": Action("canon ask", "question", "topic body?", "File an open question, instead of guessing."),
        "answer": Action("canon answer", "id finding", summary="A finding that is there already answers a question."),
        "supersede": Action("findings supersede", "id", "by reason", "Better findings have replaced it."),
        "refute": Action("findings refute", "id", "reason by?", "It is wrong."),
        "revert": Action("findings revert", "id", "reason by?", "It, or the change that it records, is taken back."),
        "dispute": Action("findings dispute", "id", "reason by?", "Other evidence disagrees. It stays citable."),
        "restore": Action("findings restore", "id", "reason", "It is current again."),
    },
)
RULES = Tool(
    "rules",
    "The operating rules. Turn a costly mistake into one, with a check that is shown to catch it.",
    Rules,
    {
        "list": Action("rules list", summary="Each rule, with its reason and its check."),
        "add": Action("rules add", "rule", "check example why? name?", "Add one. It runs nothing, so check it next."),
        "check": Action("rules check", "names?", summary="Each must pass on the project, and fail on its example."),
    },
)
