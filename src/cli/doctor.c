#include "cli/cli.h"
int cli_doctor(char **args)
{
    return args != 0;
}
