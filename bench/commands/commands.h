/* The commands, in the order of the help. CMake reads this list too.
 *
 * COMMAND(NAME) stands for the folder NAME here, which defines the Command NAME_command. */
COMMAND(run)
COMMAND(ask)
COMMAND(try)
COMMAND(watch)
COMMAND(report)
COMMAND(claims)
COMMAND(compare)
COMMAND(estimate)
COMMAND(new)
COMMAND(info)
COMMAND(list)
COMMAND(check)
COMMAND(jobs)
