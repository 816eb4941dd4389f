/* The commands that need no hashes: --stdout and --make-charset. */
#include "candidates/statistics.h"
#include "cli/commands.h"
#include "cli/files.h"
#include "text/quote.h"

#include <unistd.h>

/* Bytes go out as they would be hashed, but never raw to a terminal. */
static void print_candidate(const struct audit_codec *codec, const uint16_t *units, uint32_t length,
                            bool is_terminal)
{
    char text[AUDIT_MAX_PASSWORD_BYTES], quoted[AUDIT_QUOTED_SIZE(sizeof text)];
    size_t size = length;
    if (codec->format->text == AUDIT_BYTES && !is_terminal)
        for (uint32_t i = 0; i < length; i++)
            text[i] = (char)units[i];
    else
        size = audit_codec_decode(codec, units, length, text);
    (is_terminal ? audit_quote_for_display : audit_quote_for_file)(text, size, quoted);
    fputs_unlocked(quoted, stdout);
    putchar_unlocked('\n');
}

static int print_space(struct audit_space *space, const struct audit_codec *codec)
{
    bool is_terminal = isatty(STDOUT_FILENO);
    struct audit_piece piece;
    int status = 0;
    while (!ferror_unlocked(stdout) && (status = audit_space_next(space, &piece)) > 0)
        for (uint64_t i = 0; i < piece.count && !ferror_unlocked(stdout); i++) {
            uint16_t units[AUDIT_MAX_LENGTH];
            audit_block_candidate(&piece.block, piece.first + i, units);
            print_candidate(codec, units, piece.block.length, is_terminal);
        }
    audit_space_warn(space);
    return status < 0 ? status : 0;
}

int audit_command_stdout(const struct audit_options *options)
{
    if (!audit_has_mode(&options->plan))
        return audit_fail(EINVAL, "--stdout needs --mask, --wordlist or --incremental");
    struct audit_plan plan = options->plan;
    plan.keeps_order = true;
    const struct audit_format *format;
    struct audit_codec codec;
    struct audit_space *space;
    int status = audit_wanted_format(options, &format);
    if (status ||
        (status = audit_codec_init(&codec, format, options->encoding, options->target_encoding)) ||
        (status = audit_space_open(&plan, &codec, &space)))
        return status;
    status = print_space(space, &codec);
    audit_space_close(space);
    return status;
}

int audit_command_train(const struct audit_options *options)
{
    if (!options->plan.wordlist)
        return audit_fail(EINVAL, "--make-charset needs --wordlist or --stdin to learn from");
    struct audit_encoding encoding;
    int status = audit_encoding_open(options->encoding ? options->encoding : "UTF-8", &encoding);
    if (status || (status = audit_check_output(options, options->make_charset)))
        return status;
    return audit_statistics_train(options->plan.wordlist, &encoding, options->make_charset);
}
