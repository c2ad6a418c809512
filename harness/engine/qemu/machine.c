/* The QEMU process.  It is given descriptors, and opens no file of the user's.
 */
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "harness/engine/qemu/qemu.h"
#include "harness/engine/worker.h"
#include "harness/util/file.h"

#define MAX_CONSOLE (16 * MIB)
#define EXIT_POLLS 1000
#define EXIT_POLL_US 10000

/*
 * Counting instructions makes every boot the same, and lets halted CPUs skip
 * ahead.  QEMU 10.0 aborts under it if the CPU offers x2APIC.
 */
#define ARGUMENTS                                                            \
	"-nodefaults -no-user-config -display none -no-reboot -accel tcg "   \
	"-machine "                                                          \
	"q35,memory-backend=memory,sata=off,smbus=off,smm=off,i8042=off "    \
	"-cpu qemu64,-x2apic -smp %d -m %" PRIu64 "M "                       \
	"-object memory-backend-file,id=memory,share=on,mem-path=/dev/fd/3," \
	"size=%" PRIu64 "M -bios qboot.rom -kernel /dev/fd/4 "               \
	"-icount shift=%d,sleep=off -rtc base=2025-01-01,clock=vm "          \
	"-global hpet.msi=on -global hpet.timers=%d "                        \
	"-chardev file,id=console,append=on,path=/dev/fd/2 "                 \
	"-serial chardev:console -chardev stdio,id=doorbell,signal=off "     \
	"-device isa-debugcon,chardev=doorbell,iobase=%d"

static char **
arguments_for(const struct guest *g, const struct image *im, int cpus)
{
	g_autofree char *line = g_strdup_printf(ARGUMENTS, cpus, im->size / MIB,
	    im->size / MIB, ICOUNT_SHIFT, GUEST_MAX_CPUS, DOORBELL_PORT);
	g_autoptr(GStrvBuilder) all = g_strv_builder_new();
	g_auto(GStrv) words = g_strsplit(line, " ", -1);
	g_autoptr(GString) socket = g_string_new(g->gdb_socket);

	g_strv_builder_add(all, g->qemu);
	g_strv_builder_addv(all, (const char **)words);
	if (g->gdb_socket != nullptr) {
		g_string_replace(socket, ",", ",,", 0);
		g_string_prepend(
		    socket, "socket,id=gdb,server=on,wait=off,path=");
		g_strv_builder_add_many(all, "-S", "-chardev", socket->str,
		    "-gdb", "chardev:gdb", nullptr);
	}
	return (g_strv_builder_end(all));
}

/* The worker dies with pmcsim in the same way. */
static void
die_with(void *worker)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != GPOINTER_TO_INT(worker))
		_exit(1);
}

/* A pipe of packets that holds only one: see wire.h. */
static bool
make_doorbell(int ends[2])
{
	return (pipe2(ends, O_CLOEXEC | O_DIRECT) == 0 &&
	    fcntl(ends[0], F_SETPIPE_SZ, 1) == sysconf(_SC_PAGESIZE));
}

void
machine_start(
    struct machine *m, const struct guest *g, const struct image *im, int cpus)
{
	g_auto(GStrv) argv = arguments_for(g, im, cpus);
	int ends[2], stub = memfd_create("stub", MFD_CLOEXEC);
	g_autoptr(GError) error = nullptr;

	m->console = memfd_create("console", MFD_CLOEXEC);
	if (!write_all(stub, guest_stub, PART_SIZE(guest_stub)) ||
	    fcntl(m->console, F_SETFL, O_APPEND) != 0 || !make_doorbell(ends))
		run_cannot("cannot prepare for QEMU: %s", g_strerror(errno));
	if (!g_spawn_async_with_pipes_and_fds(nullptr, (const char **)argv,
		nullptr, G_SPAWN_DO_NOT_REAP_CHILD, die_with,
		GINT_TO_POINTER(getpid()), -1, ends[1], m->console,
		(int[]){ im->fd, stub }, (int[]){ 3, 4 }, 2, &m->pid, nullptr,
		nullptr, nullptr, &error))
		run_cannot("%s", error->message);
	close(ends[1]);
	m->doorbell = ends[0];
}

uint64_t
machine_cpu_ps(const struct machine *m)
{
	struct timespec used = {};
	clockid_t clock;

	if (clock_getcpuclockid(m->pid, &clock) == 0)
		clock_gettime(clock, &used);
	return ((uint64_t)used.tv_sec * PS_PER_S +
	    (uint64_t)used.tv_nsec * PS_PER_NS);
}

/* Returns its wait status. */
static int
reap(GPid pid, bool is_exiting)
{
	int status = -1;

	for (int i = 0; is_exiting && i < EXIT_POLLS; i++) {
		if (waitpid(pid, &status, WNOHANG) == pid)
			return (status);
		g_usleep(EXIT_POLL_US);
	}
	kill(pid, SIGKILL);
	while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
		continue;
	return (status);
}

/* All of it, or the end. */
static GString *
read_console(int fd)
{
	off_t end = MAX(lseek(fd, 0, SEEK_END), 0);
	GString *text = g_string_set_size(
	    g_string_new(nullptr), MIN((size_t)end, MAX_CONSOLE));
	ssize_t size = pread(fd, text->str, text->len, end - (off_t)text->len);
	size_t kept = 0;

	for (ssize_t i = 0; i < size; i++)
		if (text->str[i] != '\0' && text->str[i] != '\r')
			text->str[kept++] = text->str[i];
	return (g_string_truncate(text, kept));
}

/* Returns what was written on the console. */
GString *
machine_stop(struct machine *m, bool is_exiting)
{
	int status = reap(m->pid, is_exiting);
	GString *text = read_console(m->console);

	/* It exits with 0 when told to, as well, and then says so. */
	m->has_reset = status == 0 &&
	    strstr(text->str, "terminating on signal") == nullptr &&
	    strstr(text->str, "Terminated via GDBstub") == nullptr;
	return (text);
}
