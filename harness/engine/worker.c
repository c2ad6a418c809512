#include "harness/engine/worker.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct worker {
	pid_t pid;
	unsigned index;
	GString *answer;
};

bool
write_all(int fd, const void *data, size_t size)
{
	ssize_t n;

	for (const char *p = data; size > 0; p += n, size -= n)
		if ((n = write(fd, p, size)) < 0)
			return (false);
	return (true);
}

[[noreturn]] static void
be_worker(const struct work *w, unsigned index, int fd, pid_t parent)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	if (getppid() == parent)
		w->run(index, fd, w->arg);
	_exit(0);
}

static bool
start(
    const struct work *w, struct worker *worker, struct pollfd *p, GError **err)
{
	pid_t parent = getpid();
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) != 0 || (worker->pid = fork()) < 0)
		return (our_failure(
		    err, "cannot start a worker: %s", g_strerror(errno)));
	if (worker->pid == 0)
		be_worker(w, worker->index, ends[1], parent);
	close(ends[1]);
	worker->answer = g_string_new(nullptr);
	*p = (struct pollfd){ ends[0], POLLIN };
	return (true);
}

/* Read what there is.  Returns false once the worker has ended. */
static bool
collect(const struct work *w, struct worker *worker, int fd)
{
	char chunk[16384];
	ssize_t n = read(fd, chunk, sizeof(chunk));
	int status = 0;

	if (n > 0)
		g_string_append_len(worker->answer, chunk, n);
	if (n > 0 || (n < 0 && errno == EINTR))
		return (true);
	close(fd);
	while (waitpid(worker->pid, &status, 0) < 0 && errno == EINTR)
		continue;
	w->done(worker->index, worker->answer,
	    status == 0		    ? nullptr :
		WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) :
				      "it exited early",
	    w->arg);
	g_string_free(worker->answer, TRUE);
	return (false);
}

static bool
has_more(const struct work *w, unsigned next)
{
	return (next < w->count &&
	    (w->is_over == nullptr || !w->is_over(next, w->arg)));
}

bool
work_run(const struct work *w, GError **err)
{
	g_autofree struct worker *workers = g_new(struct worker, w->at_once);
	g_autofree struct pollfd *fds = g_new(struct pollfd, w->at_once);
	unsigned next = 0, running = 0;
	bool ok = true;

	fflush(nullptr);
	while (running > 0 || (ok && has_more(w, next))) {
		while (ok && running < w->at_once && has_more(w, next)) {
			workers[running].index = next++;
			ok = start(w, &workers[running], &fds[running], err);
			running += ok;
		}
		if (running == 0 || poll(fds, running, -1) < 0)
			continue;
		for (unsigned i = running; i-- > 0;) {
			if (fds[i].revents == 0 ||
			    collect(w, &workers[i], fds[i].fd))
				continue;
			workers[i] = workers[--running];
			fds[i] = fds[running];
		}
	}
	return (ok);
}
