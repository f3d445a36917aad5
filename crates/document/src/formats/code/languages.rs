//! The table of languages.

use super::language::{
    Language,
    Role::{Extension, Function, Group, Section, Type, Value},
    Rule,
    Scope::{Anywhere, Member, Top},
    Token::{
        self, BlockComment, Character, CommentLines, HereDocument, LineComment, Multiline,
        NestedComment, Quoted, Regex, ShellComment, Template, Verbatim,
    },
};

const SLASHES: Token = LineComment("//");
const STARS: Token = BlockComment("/*", "*/");
const DOUBLE: Token = Quoted("\"");
const SINGLE: Token = Quoted("'");
const TRIPLE: Token = Multiline("\"\"\"");

const PLAIN: Language = Language {
    files: "",
    programs: "",
    tokens: &[],
    rules: &[],
    callables: None,
    ends_with_brace: false,
    has_preprocessor: false,
};

#[rustfmt::skip]
pub const LANGUAGES: &[Language] = &[
    Language {
        files: ".py .pyi .pyw .pyx .bzl sconstruct",
        programs: "python pypy",
        tokens: &[LineComment("#"), TRIPLE, Multiline("'''"), DOUBLE, SINGLE],
        rules: &[
            Rule(Function, Anywhere, r"(?:async\s+)?def\s+NAME"),
            Rule(Type, Anywhere, r"(?:cdef\s+)?class\s+NAME"),
            Rule(Value, Top, r"(?:type\s+)?NAME\s*(?::[^=]+)?=(?:[^=]|$)"),
        ],
        ..PLAIN
    },
    Language {
        files: ".js .mjs .cjs .jsx .ts .mts .cts .tsx .vue .svelte .ets",
        programs: "node deno bun javascript ecmascript typescript",
        tokens: &[SLASHES, STARS, DOUBLE, SINGLE, Template, Regex],
        rules: &[
            Rule(Function, Anywhere, r"(?:(?:export|default|declare|async|return)\s+)*function(?:\s*\*\s*|\s+)NAME"),
            Rule(Type, Anywhere, r"(?:(?:export|default|declare|abstract|const)\s+)*(?:class|interface|enum|namespace)\s+NAME"),
            Rule(Group, Anywhere, r"declare\s+(?:module|global)\b"),
            Rule(Value, Anywhere, r"(?:(?:export|declare)\s+)*type\s+NAME\s*[<=]"),
            Rule(Type, Anywhere, r"(?:(?:export|const|let|var)\s+)*(?:ID\.)*NAME\s*=\s*class\b"),
            Rule(Function, Anywhere, r"(?:(?:export|const|let|var|static|readonly|private|public|protected)\s+)*(?:(?<owner>ID(?:\.ID)*)\.)?#?NAME\s*(?:(?::[^=]+)?=|:)\s*(?:async\s*)?function\b"),
            Rule(Function, Anywhere, r"(?:(?:export|const|let|var|static|readonly|private|public|protected)\s+)*(?:(?<owner>ID(?:\.ID)*)\.)?#?NAME\s*(?::[^=]+)?=\s*(?:async\s*)?(?:(?:<.*>)?\([^()]*\)\s*(?::[^=]+)?|ID\s*)=>"),
            Rule(Function, Anywhere, r"(?<name>\x01+)\s*:\s*(?:async\s*)?function\b"),
            Rule(Group, Member, r"(?:const|let|var)\s+NAME\s*=\s*require\("),
            Rule(Value, Member, r"(?:(?:export|declare)\s+)*(?:const|let|var)\s+NAME"),
        ],
        callables: Some(Anywhere),
        ends_with_brace: true,
        ..PLAIN
    },
    Language {
        files: ".rs",
        programs: "rust",
        ends_with_brace: true,
        tokens: &[
            SLASHES, NestedComment, Verbatim("r###\"", "\"###"), Verbatim("r##\"", "\"##"),
            Verbatim("r#\"", "\"#"), Verbatim("r\"", "\""), Multiline("\""), Character,
        ],
        rules: &[
            Rule(Function, Anywhere, r"(?:pub(?:\([^)]*\))?\s+)?(?:(?:default|const|async|unsafe|safe|extern|\x01+)\s+)*fn\s+(?:r#)?NAME"),
            Rule(Type, Anywhere, r"(?:pub(?:\([^)]*\))?\s+)?(?:(?:unsafe|auto|const)\s+)*(?:struct|enum|union|trait)\s+NAME"),
            Rule(Extension, Anywhere, r"(?:pub(?:\([^)]*\))?\s+)?mod\s+NAME\s*\{"),
            Rule(Extension, Anywhere, r"(?:unsafe\s+)?impl\b.*\sfor\s+(?:[&*'(\[]\w*\s*|mut\s+|dyn\s+)*(?:ID::)*NAME"),
            Rule(Extension, Anywhere, r"(?:unsafe\s+)?impl(?:<.*?>)?\s+(?:dyn\s+)?(?:ID::)*NAME"),
            Rule(Function, Anywhere, r"macro_rules!\s*NAME"),
            Rule(Value, Anywhere, r"(?:pub(?:\([^)]*\))?\s+)?(?:(?:const|static(?:\s+mut|\s+ref)?)\s+NAME\s*:)"),
            Rule(Value, Anywhere, r"(?:pub(?:\([^)]*\))?\s+)?type\s+NAME"),
        ],
        ..PLAIN
    },
    Language {
        files: ".go",
        programs: "go",
        tokens: &[SLASHES, STARS, DOUBLE, Verbatim("`", "`"), Character],
        rules: &[
            Rule(Function, Anywhere, r"func\s+(?:\((?:ID\s+)?\*?(?<owner>ID)[^)]*\)\s*)?NAME"),
            Rule(Type, Anywhere, r"type\s+NAME"),
            Rule(Group, Top, r"(?:const|var|type)\s*\("),
            Rule(Value, Top, r"(?:const|var)\s+NAME"),
            Rule(Type, Member, r"NAME\s+(?:struct|interface)\s*\{"),
            Rule(Value, Member, r"NAME(?:\s+[\w.*\[\]]+)?\s*="),
        ],
        ..PLAIN
    },
    Language {
        files: ".c .h .cc .cpp .cxx .c++ .hh .hpp .hxx .h++ .inl .ipp .tcc .cu .cuh .ino .m .mm",
        programs: "c csrc chdr c++src c++hdr",
        tokens: &[SLASHES, STARS, Verbatim("R\"(", ")\""), DOUBLE, Character],
        rules: &[
            Rule(Value, Anywhere, r"#\s*define\s+NAME"),
            Rule(Group, Member, r"extern\s+\x01+\s*(?:\{|$)|namespace\s*(?:\{|$)"),
            Rule(Extension, Member, r"(?:inline\s+)?namespace\s+(?:ID::)*NAME[^=;]*$"),
            Rule(Type, Anywhere, r"(?:template\s*<.*>\s*)?(?:(?:typedef|static|const|constexpr)\s+)*(?:class|struct|union|enum(?:\s+class|\s+struct)?)\s+(?:\w*[A-Z_][A-Z_0-9]+(?:\(.*\))?\s+|alignas\(.*\)\s+)*?(?:(?<owner>ID)::)*NAME\s*(?:<.*>\s*)?(?:final\s*)?(?:\{|:(?:[^:]|$)|$|<(?:[^;]*[^;)])?$)"),
            Rule(Type, Member, r"typedef\s+(?:const\s+)?(?:struct|union|enum)\s*(?:\{|$)"),
            Rule(Value, Member, r"typedef\b[^(]*\([^()*]*\*\s*NAME\s*\)"),
            Rule(Value, Member, r"typedef\b[^(]*[\s*&]NAME\s*(?:\[.*\]\s*)?[;(]"),
            Rule(Value, Member, r"(?:template\s*<.*>\s*)?using\s+NAME\s*="),
            Rule(Value, Top, r"(?:[\w:<>]+[\s*&]+)+NAME\s*(?:\[[^\]]*\]\s*)*=(?:[^=]|$)"),
            Rule(Function, Top, r"[-+]\s*\([^)]*\)\s*NAME"),
        ],
        callables: Some(Member),
        ends_with_brace: true,
        has_preprocessor: true,
    },
    Language {
        files: ".java .groovy .gradle .dart",
        programs: "java groovy dart",
        tokens: &[SLASHES, STARS, TRIPLE, Multiline("'''"), DOUBLE, SINGLE],
        rules: &[
            Rule(Type, Anywhere, r"(?:@?[\w-]+\s+)*?(?:class|@?interface|enum|mixin)\s+NAME"),
            Rule(Type, Anywhere, r"(?:@?\w+\s+)*?record\s+NAME\s*[<(]"),
            Rule(Value, Member, r"(?:\w+\s+)*?(?:static\s+final|final\s+static|const)\s[^=(]*?NAME\s*="),
        ],
        callables: Some(Member),
        ends_with_brace: true,
        ..PLAIN
    },
    Language {
        files: ".cs",
        programs: "csharp",
        tokens: &[SLASHES, STARS, Verbatim("\"\"\"", "\"\"\""), Verbatim("@\"", "\""), DOUBLE, Character],
        rules: &[
            Rule(Extension, Member, r"namespace\s+(?:ID\.)*NAME"),
            Rule(Type, Member, r"(?:\w+\s+)*?(?:class|interface|enum|struct|record(?:\s+class|\s+struct)?)\s+NAME"),
            Rule(Value, Member, r"(?:(?:public|protected|internal|private|static|const|override|virtual)\s+)+[^=(]*?[\w>\]?]\s+NAME\s*(?:\{|=|$)"),
        ],
        callables: Some(Member),
        ends_with_brace: true,
        has_preprocessor: true,
    },
    Language {
        files: ".kt .kts .scala .sc .swift",
        programs: "kotlin scala swift",
        tokens: &[SLASHES, NestedComment, Verbatim("\"\"\"", "\"\"\""), DOUBLE, Character],
        rules: &[
            Rule(Type, Anywhere, r"(?:@?\w+(?:\[\w+\])?\s+)*?fun\s+interface\s+NAME"),
            Rule(Function, Anywhere, r"(?:@?\w+(?:\([^)]*\)|\[\w+\])?\s+)*?(?:fun|func|def)\s+(?:<.*?>\s*)?(?:(?<owner>ID)(?:<.*?>)?\??\.)*NAME"),
            Rule(Function, Member, r"(?:@?\w+\s+)*?(?<name>init|deinit|constructor|subscript)\s*[?!(<{]"),
            Rule(Value, Member, r"(?:@?\w+(?:\([^)]*\)|\[\w+\])?\s+)*?(?:val|var|let|typealias|type)\s+NAME"),
            Rule(Type, Anywhere, r"(?:@?\w+(?:\[\w+\])?\s+)*?(?:(?:enum\s+)?class|interface|object|trait|struct|enum|protocol|actor)\s+NAME"),
            Rule(Extension, Anywhere, r"(?:\w+\s+)*?extension\s+NAME"),
            Rule(Group, Member, r"(?:\w+\s+)*?companion\s+object\b"),
        ],
        ..PLAIN
    },
    Language {
        files: ".php .phtml",
        programs: "php",
        ends_with_brace: true,
        tokens: &[SLASHES, STARS, ShellComment, HereDocument, Multiline("\""), Multiline("'")],
        rules: &[
            Rule(Function, Anywhere, r"(?:\w+\s+)*?function\s+&?NAME"),
            Rule(Type, Anywhere, r"(?:(?:abstract|final|readonly)\s+)*(?:class|interface|trait|enum)\s+NAME"),
            Rule(Value, Anywhere, r"(?:\w+\s+)*?const\s+(?:\w+\s+)?NAME\s*="),
        ],
        ..PLAIN
    },
    Language {
        files: ".rb .rake .gemspec rakefile gemfile .ex .exs .cr",
        programs: "ruby elixir",
        tokens: &[ShellComment, CommentLines("=begin", "=end"), HereDocument, TRIPLE, DOUBLE, SINGLE, Regex],
        rules: &[
            Rule(Function, Anywhere, r"(?:\w+\s+)?def(?:p|macrop?)?\s+(?:ID(?:\.|::))?(?<name>ID[?!]?|[-+*/<=>\[\]!~%&|^]+)"),
            Rule(Type, Anywhere, r"(?:class|module|defmodule|defprotocol)\s+(?:ID(?:::|\.))*NAME"),
            Rule(Value, Anywhere, r"(?<name>[A-Z]\w*)\s*=(?:[^=~>]|$)"),
        ],
        ..PLAIN
    },
    Language {
        files: ".sh .bash .zsh .ksh .bashrc .zshrc .profile .bash_profile",
        programs: "sh bash zsh ksh dash shellscript",
        tokens: &[ShellComment, HereDocument, DOUBLE, SINGLE],
        rules: &[
            Rule(Function, Anywhere, r"function\s+(?<name>[\w:.-]+)"),
            Rule(Function, Anywhere, r"(?<name>[\w:.-]+)\s*\(\s*\)"),
        ],
        ..PLAIN
    },
    Language {
        files: ".ps1 .psm1",
        programs: "pwsh",
        tokens: &[BlockComment("<#", "#>"), ShellComment, Verbatim("@\"", "\n\"@"), Verbatim("@'", "\n'@"), Verbatim("\"", "\""), Verbatim("'", "'")],
        rules: &[
            Rule(Function, Anywhere, r"(?i:function|filter)\s+(?:\w+:)?(?<name>[\w-]+)"),
            Rule(Type, Anywhere, r"(?i:class|enum)\s+NAME"),
        ],
        ..PLAIN
    },
    Language {
        files: ".pl .pm",
        programs: "perl",
        ends_with_brace: true,
        tokens: &[ShellComment, CommentLines("=", "=cut"), HereDocument, DOUBLE, SINGLE, Regex],
        rules: &[
            Rule(Function, Anywhere, r"(?:my\s+)?sub\s+(?:(?<owner>ID)::)*NAME"),
            Rule(Value, Anywhere, r"package\s+(?:(?<owner>ID)::)*NAME"),
        ],
        ..PLAIN
    },
    Language {
        files: ".lua",
        programs: "lua",
        tokens: &[BlockComment("--[[", "]]"), LineComment("--"), Verbatim("[[", "]]"), DOUBLE, SINGLE],
        rules: &[
            Rule(Function, Anywhere, r"(?:local\s+)?function\s+(?:(?<owner>ID)[.:])*NAME"),
            Rule(Function, Anywhere, r"(?:local\s+)?(?:(?<owner>ID)\.)*NAME\s*=\s*function\b"),
        ],
        ..PLAIN
    },
    Language {
        files: ".r",
        programs: "Rscript",
        tokens: &[LineComment("#"), Multiline("\""), Multiline("'")],
        rules: &[Rule(Function, Anywhere, r"(?<name>[\w.]+)\s*(?:<-|=)\s*function\b")],
        ..PLAIN
    },
    Language {
        files: ".sql",
        programs: "sql",
        tokens: &[LineComment("--"), STARS, Verbatim("$$", "$$"), Verbatim("'", "'")],
        rules: &[Rule(Section, Anywhere, r#"(?i:create\s+(?:\w+\s+)*?(?:table|view|function|procedure|index|trigger|type|sequence)\s+(?:if\s+not\s+exists\s+)?)(?:[`"\[]?(?<owner>ID)[`"\]]?\.)?[`"\[]?NAME"#)],
        ..PLAIN
    },
    Language {
        files: ".proto .thrift .graphql .gql",
        tokens: &[SLASHES, STARS, ShellComment, TRIPLE, DOUBLE],
        rules: &[
            Rule(Type, Anywhere, r"(?:message|service|enum|struct|union|exception|type|input|interface)\s+NAME"),
            Rule(Function, Anywhere, r"rpc\s+NAME"),
        ],
        ..PLAIN
    },
    Language {
        files: "makefile gnumakefile .mk .mak makefile.am makefile.in",
        programs: "make makefile",
        tokens: &[ShellComment],
        rules: &[
            Rule(Value, Top, r"(?:export\s+)?NAME\s*[:?!]*="),
            Rule(Function, Top, r"(?<name>[\w%][\w./%-]*)[^:=]*::?(?:[^=]|$)"),
        ],
        ..PLAIN
    },
    Language {
        files: "cmakelists.txt .cmake",
        tokens: &[LineComment("#"), Multiline("\"")],
        rules: &[Rule(Function, Anywhere, r"(?i:function|macro)\s*\(\s*NAME")],
        ..PLAIN
    },
    Language {
        files: "dockerfile .dockerfile containerfile",
        tokens: &[ShellComment],
        rules: &[Rule(Section, Top, r"(?i:from\s+(?:.*\sas\s+)?)(?<name>\S+)")],
        ..PLAIN
    },
    Language {
        files: ".toml .ini .cfg cargo.lock uv.lock poetry.lock .service .desktop .gitconfig .editorconfig",
        programs: "toml",
        tokens: &[ShellComment, TRIPLE, Verbatim("'''", "'''")],
        rules: &[Rule(Section, Top, r"\[+(?<name>[^\]]+)\]+\s*$")],
        ..PLAIN
    },
    Language {
        files: ".diff .patch",
        programs: "diff patch",
        rules: &[Rule(Section, Top, r"diff .* (?:b/)?(?<name>\S+)\s*$")],
        ..PLAIN
    },
];
