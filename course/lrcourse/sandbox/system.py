"""Everything that depends on the operating system: fork, Landlock, seccomp and resource limits."""

import ctypes
import errno
import os
import signal
import site
import sys
import sysconfig
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

# macOS has fork, but its system libraries are not safe to use after one.
CAN_FORK = sys.platform == "linux"

MAX_FILE_BYTES = 32_000_000
_MAX_OPEN_FILES = 32
_PR_SET_PDEATHSIG = 1
_CLONE_THREAD = 0x10000

# The cores are shared out by submission, and Landlock misses any thread older than itself.
ONE_THREAD = dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"], "1")

_SYSTEM_FILES = """
    /lib /lib64 /usr/lib /usr/lib64 /usr/share/fonts /usr/share/zoneinfo
    /etc/ld.so.cache /etc/localtime /dev/urandom
"""

# All that numerical Python needs. Absent on purpose: socket, fork, execve, kill, ptrace, chmod,
# chown, utime, link, mkdir, mount, memfd, IPC and io_uring.
_SYSTEM_CALLS = """
    read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 pipe pipe2 ftruncate fsync
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64
    getcwd chdir unlink unlinkat rename renameat sendto recvfrom poll ppoll select pselect6
    brk mmap munmap mremap mprotect madvise mbind futex set_robust_list rseq sched_yield
    sched_getaffinity getcpu rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage
    getrandom uname sysinfo getpid gettid getuid geteuid getgid getegid exit exit_group
"""


def why_no_confinement() -> str:
    """Return the reason why this machine cannot confine student code, or "" if it can."""
    if sys.platform != "linux":
        return "it does not run Linux"
    import py_landlock

    try:
        py_landlock.get_abi_version()
    except (py_landlock.LandlockError, OSError):
        return "its kernel offers no Landlock (Linux 5.13 or later does, unless switched off)"
    try:
        import pyseccomp
    except (RuntimeError, OSError):
        return "the system library libseccomp is not installed"
    return "" if pyseccomp.get_api() > 1 else "its kernel offers no seccomp"


def keep_on_one_core(pid: int, number: int) -> None:
    """A worker and its students' processes take turns, which is quicker on one core than on two."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.sched_setaffinity(pid, [sorted(os.sched_getaffinity(0))[number]])


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def package_folder(name: str) -> Path:
    spec = find_spec(name)
    assert spec and spec.origin
    return Path(spec.origin).resolve().parent


def library_folders() -> list[Path]:
    """List where Python and its packages are installed. A checkout on sys.path is not included."""
    folders = [sysconfig.get_path("stdlib"), sysconfig.get_path("platstdlib")]
    folders += [*site.getsitepackages(), site.getusersitepackages()]
    return [Path(folder).resolve() for folder in folders if Path(folder).is_dir()]


def confine_files(libraries: list[Path], hidden: list[Path], scratch: Path) -> None:
    """Let this process and its forks read only libraries, and write only in `scratch`."""
    from py_landlock import AccessFs, Landlock

    roots = [*libraries, Path(sys.base_prefix, "lib"), *map(Path, _SYSTEM_FILES.split())]
    # The Python under a virtual environment may have a copy of the solutions too.
    hidden = [*hidden, *Path(sys.base_prefix).resolve().glob("lib/python*/*-packages/lrcourse")]
    readable = {path for root in roots for path in _without(root.resolve(), hidden)}
    # Seccomp refuses signals and sockets already, and some kernels offer these scopes but fail.
    rules = Landlock(strict=False).allow_all_scope()
    rules.allow_read(*(path for path in readable if path.is_dir()))
    rules.add_path_rule(*(path for path in readable if path.exists()), access=AccessFs.READ_FILE)
    rules.add_path_rule(*libraries, access=AccessFs.READ_DIR)  # `import` lists these.
    rules.add_path_rule(os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE)
    rules.allow_read_write(scratch).apply()


def _without(path: Path, hidden: list[Path]) -> Iterator[Path]:
    """Cover `path` but for what is hidden. Landlock can only allow, so go round each hole."""
    holes = [hole for hole in hidden if hole.is_relative_to(path)]
    if not holes:
        yield path
    elif path not in holes and path.is_dir():
        for child in path.iterdir():
            # A link is judged by where it leads, so it needs no rule and must not widen any.
            if not child.is_symlink():
                yield from _without(child, holes)


def system_call_filter() -> Callable[[], None]:
    """Build the filter once, and return the function that puts a fork under it."""
    import fcntl

    import pyseccomp
    from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arg

    rules = pyseccomp.SyscallFilter(ERRNO(errno.EACCES))
    for name in _SYSTEM_CALLS.split():
        rules.add_rule(ALLOW, name)
    # Before Linux 6.2, Landlock lets a read-only open truncate a file.
    for name, flags in (("open", 1), ("openat", 2)):
        rules.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            rules.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_ACCMODE, mode))
    # Other commands can aim a signal at another process, or hold a lock on a library.
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC):
        rules.add_rule(ALLOW, "fcntl", Arg(1, EQ, command))
    rules.add_rule(ALLOW, "prlimit64", Arg(2, EQ, 0))  # Reading a limit, not raising it.
    # Threads, not processes. A filter cannot see clone3's flags, so send glibc back to clone.
    rules.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    rules.add_rule(ERRNO(errno.ENOSYS), "clone3")
    load: Callable[[], None] = rules.load
    return load


def limit_fork(memory_bytes: int) -> None:
    """Cap this fork's resources, and have it die with the server."""
    import resource

    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    for kind, most in (
        (resource.RLIMIT_AS, memory_bytes),
        (resource.RLIMIT_FSIZE, MAX_FILE_BYTES),
        (resource.RLIMIT_NOFILE, _MAX_OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ):
        hard = resource.getrlimit(kind)[1]
        most = most if hard == resource.RLIM_INFINITY else min(most, hard)
        resource.setrlimit(kind, (most, most))
