/* Loaded with LD_PRELOAD, to give a process a system that this one is not. Linux only. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <netdb.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* With NO_PIDFD set, pidfd_open fails as it does on an old kernel. */
__attribute__((constructor)) static void refuse_pidfd_open(void) {
  if (!getenv("NO_PIDFD")) return;
  struct sock_filter filter[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_pidfd_open, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  struct sock_fprog program = {sizeof filter / sizeof *filter, filter};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
  /* A test must not pass because the filter did not take. */
  if (syscall(SYS_pidfd_open, getpid(), 0) != -1 || errno != ENOSYS) abort();
}

/* The reader ends a moment after its output, as on a busy machine, so that only a wait sees it. */
__attribute__((destructor)) static void end_late(void) {
  if (!getenv("NO_PIDFD") || !strstr(program_invocation_name, "dsh-uplink-reader")) return;
  close(STDOUT_FILENO);
  close(STDERR_FILENO);
  usleep(100000);
}

/* site.example is loopback, silent.example gets no reply, and no other .example name exists. */
int getaddrinfo(const char *name, const char *service, const struct addrinfo *hints,
                struct addrinfo **answers) {
  __typeof__(getaddrinfo) *real = dlsym(RTLD_NEXT, "getaddrinfo");
  if (!name || !strstr(name, ".example")) return real(name, service, hints, answers);
  if (strcmp(name, "site.example") == 0) return real("127.0.0.1", service, hints, answers);
  if (strcmp(name, "silent.example") == 0) sleep(600);
  return EAI_NONAME;
}
