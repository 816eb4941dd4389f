#include "cli/cli.h"
int cli_report(char **args)
{
    return args != 0;
}
