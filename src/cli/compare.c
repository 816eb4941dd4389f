#include "cli/cli.h"
int cli_compare(char **args)
{
    return args != 0;
}
