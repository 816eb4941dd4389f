# Turns a program's --help into the sections of a man page, whose text flows to any width.

function escaped(text,    parts, count, i) {
    count = split(text, parts, "\\")
    text = parts[1]
    for (i = 2; i <= count; i++)
        text = text "\\e" parts[i]
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    gsub(/`/, "\\(ga", text)
    return "\\&" text
}

function enter(name) {
    if (section != name)
        print ".SH " name
    else if (after_gap)
        print ".PP"
    section = name
    after_gap = 0
}

/^$/ { after_gap = 1; next }

/^Usage: / || (section == "SYNOPSIS" && /^       /) {
    enter("SYNOPSIS")
    print escaped(substr($0, 8)) "\n.br"
    next
}

/^[A-Z][a-z]+:$/ { enter(toupper(substr($0, 1, length($0) - 1))); next }

# An option or a subcommand, and then its description.
/^  [^ ]/ {
    enter($1 ~ /^-/ ? "OPTIONS" : section == "SYNOPSIS" ? "COMMANDS" : section)
    line = substr($0, 3)
    if (!match(line, /  +/))
        match(line, / [^ ]+ |$/)
    term = substr(line, 1, RSTART + RLENGTH - 1)
    description = substr(line, RSTART + RLENGTH)
    sub(/ +$/, "", term)
    print ".TP\n\\fB" escaped(term) "\\fR\n" escaped(description)
    next
}

/^ / { sub(/^ +/, ""); print escaped($0); next }

/^Exit status: / { enter("EXIT STATUS"); print escaped(substr($0, 14)); next }

{
    enter(section == "SYNOPSIS" ? "DESCRIPTION" : section)
    print escaped($0)
}
