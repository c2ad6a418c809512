#include <errno.h>
#include <signal.h>

#include "harness/cli/cli.h"

static const struct command *const commands[] = { &command_check, &command_run,
	&command_fuzz, &command_merge, &command_replay, &command_boot,
	&command_mutate, &command_trace, &command_list };

static void
usage(FILE *out)
{
	fputs("usage: pmcsim COMMAND [OPTION...]\n\n"
	      "Test a change to FreeBSD's hwpmc(4) on a simulated PMU.\n\n",
	    out);
	for (size_t i = 0; i < nitems(commands); i++)
		fprintf(out, "  %-7s %-32s %s\n", commands[i]->name,
		    commands[i]->operands, commands[i]->summary);
	fputs("\nSUBJECT is a diff or a built hwpmc.ko; the default is the "
	      "built-in "
	      "sampler.\n`pmcsim COMMAND --help' gives a command's options.\n\n"
	      "Exit status: 0 no new finding, 1 a new finding, 2 bad usage or "
	      "input,\n3 pmcsim failed, or lacks a tool or a model.\n",
	    out);
}

static enum status
dispatch(char **argv, GError **err)
{
	if (argv[0] == nullptr) {
		usage(stderr);
		return (STATUS_INPUT);
	}
	if (strcmp(argv[0], "--version") == 0) {
		puts("pmcsim " PMCSIM_VERSION);
		return (STATUS_PASS);
	}
	if (g_strv_contains(
		(const char *[]){ "--help", "-h", "help", nullptr }, argv[0])) {
		usage(stdout);
		return (STATUS_PASS);
	}
	for (size_t i = 0; i < nitems(commands); i++)
		if (strcmp(argv[0], commands[i]->name) == 0)
			return (commands[i]->main(commands[i], &argv, err));
	return (bad_input(
	    err, "no command is named '%s'; see `pmcsim --help'", argv[0]));
}

int
main(int argc, char **argv)
{
	GError *error = nullptr;
	enum status status;

	g_set_prgname(argv[0]);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	signal(SIGCHLD, SIG_DFL);
	status = dispatch(argv + MIN(argc, 1), &error);
	if (error == nullptr && (fflush(stdout) != 0 || ferror(stdout)))
		(void)our_failure(&error, "cannot write standard output: %s",
		    g_strerror(errno));
	if (error == nullptr)
		return (status);
	fprintf(stderr, "pmcsim: %s\n", error->message);
	if (error->domain == G_OPTION_ERROR)
		return (STATUS_INPUT);
	return (error->domain == PMCSIM_ERROR ? error->code : STATUS_INTERNAL);
}
