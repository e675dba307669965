package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

const enterScreen, leaveScreen = "\x1b[?1049h", "\x1b[?1049l"

// terminal is a pseudo-terminal that answers no query.
type terminal struct {
	*testing.T
	keyboard, device *os.File
	unread           string
}

// onTerminal starts a command as the leader of a session on a new terminal.
func onTerminal(t *testing.T, cmd *exec.Cmd, name string) *terminal {
	t.Helper()
	fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		t.Skip("there are no pseudo-terminals:", err)
	}
	number, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	mustDo(t, err, unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0), unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: 80}))
	device, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	mustDo(t, err)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = device, device, device
	cmd.Env = []string{asProgram + "=1", "TERM=" + name, "RANKLAB_HOME=" + os.Getenv("RANKLAB_HOME")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	mustDo(t, cmd.Start())
	term := &terminal{T: t, keyboard: os.NewFile(uintptr(fd), "terminal"), device: device}
	t.Cleanup(func() { _ = device.Close(); _ = term.keyboard.Close() })
	return term
}

// await reads up to a text, and returns what came before it.
func (term *terminal) await(text string) (before string) {
	term.Helper()
	mustDo(term.T, term.keyboard.SetReadDeadline(time.Now().Add(time.Minute)))
	for buffer := make([]byte, 1<<16); !strings.Contains(term.unread, text); {
		n, err := term.keyboard.Read(buffer)
		if err != nil {
			term.Fatalf("no %q in %q: %v", text, term.unread, err)
		}
		term.unread += string(buffer[:n])
	}
	before, term.unread, _ = strings.Cut(term.unread, text)
	return before
}

func (term *terminal) press(keys string) {
	_, err := term.keyboard.WriteString(keys)
	mustDo(term.T, err)
}

func (term *terminal) isRaw() bool {
	state, err := unix.IoctlGetTermios(int(term.device.Fd()), unix.TCGETS)
	mustDo(term.T, err)
	return state.Lflag&unix.ICANON == 0
}

func TestACommandSendsNoQuery(t *testing.T) {
	cmd := process(t, "--version")
	if before := onTerminal(t, cmd, "xterm-256color").await("ranklab version"); before != "" {
		t.Errorf("it sent %q", before)
	}
	mustDo(t, cmd.Wait())
}

func TestASignalRestoresTheTerminal(t *testing.T) {
	set := smallLandmarks(t)
	for signal, want := range map[syscall.Signal]int{syscall.SIGTERM: exitFailure, syscall.SIGINT: exitFailure, syscall.SIGHUP: 0} {
		home, cmd := freshStore(t), process(t, "--data", set)
		term := onTerminal(t, cmd, "xterm-256color")
		term.await("Press enter to train")
		term.press("\x1a") // Ctrl-Z must do nothing here, where no shell could continue the app
		term.press("3")
		term.await("enter")
		mustDo(t, cmd.Process.Signal(signal))
		term.await(leaveScreen)
		_ = cmd.Wait()
		_, unsaved := os.Stat(filepath.Join(home, "app.json"))
		if code := cmd.ProcessState.ExitCode(); code != want || term.isRaw() || unsaved != nil {
			t.Errorf("%v: exit %d, raw: %t, state: %v", signal, code, term.isRaw(), unsaved)
		}
	}
}

func TestCtrlZSuspendsTheApp(t *testing.T) {
	freshStore(t)
	shell := exec.CommandContext(t.Context(), "/bin/sh", "-mc", `"$@"; echo suspended; read line; fg`, "sh", process(t).Path, "--data", smallLandmarks(t))
	term := onTerminal(t, shell, "xterm-256color")
	term.await("Press enter to train")
	term.press("\x1a")
	if before := term.await("suspended"); !strings.Contains(before, leaveScreen) || term.isRaw() {
		t.Errorf("raw: %t, after %q", term.isRaw(), before)
	}
	term.press("\n")
	term.await(enterScreen)
	if redrawn := term.await("Press enter to train"); !strings.Contains(redrawn, "\x1b[?1002h") {
		term.await("\x1b[?1002h") // the mouse
	}
	term.press("q")
	term.await(leaveScreen)
	mustDo(t, shell.Wait())
}

func TestTerminalsOfOtherNamesGetColour(t *testing.T) {
	freshStore(t)
	set, colour := smallLandmarks(t), regexp.MustCompile(`\x1b\[[\d;]*[39][0-7][;m]`)
	for name, want := range map[string]bool{"screen": true, "tmux": true, "foot": true, "vt100": false} {
		cmd := process(t, "--data", set)
		term := onTerminal(t, cmd, name)
		if frame := term.await("quit"); colour.MatchString(frame) != want {
			t.Errorf("%s: colour is wanted: %t, in %q", name, want, frame)
		}
		term.press("q")
		term.await(leaveScreen)
		mustDo(t, cmd.Wait())
	}
}
