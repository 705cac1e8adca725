package api

import (
	"bufio"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/testkit"
)

// The server is silent for as long as the client is suspended, as in a laptop's sleep.
func TestTimeSpentSuspendedIsNotTheServersSilence(t *testing.T) {
	const timeout = 3 * time.Second
	if socket := os.Getenv("SUSPENDED_CLIENT"); socket != "" {
		_, _, err := Endpoint{Socket: socket, Timeout: timeout}.Do(t.Context(), http.MethodGet, "/", nil)
		fmt.Println("got", err)
		return
	}
	asked, answer := make(chan struct{}), make(chan struct{})
	client := serve(t, func(http.ResponseWriter, *http.Request) {
		close(asked)
		<-answer
	})
	child := exec.Command(os.Args[0], "-test.run", t.Name())
	child.Env = []string{"SUSPENDED_CLIENT=" + client.Socket}
	output, err := child.StdoutPipe()
	testkit.Must(t, err)
	testkit.Must(t, child.Start())
	<-asked
	testkit.Must(t, child.Process.Signal(syscall.SIGSTOP))
	time.Sleep(timeout + timeout/10)
	testkit.Must(t, child.Process.Signal(syscall.SIGCONT))
	time.Sleep(timeout / 30) // for a deadline that has passed to fire
	close(answer)
	if line, _ := bufio.NewReader(output).ReadString('\n'); line != "got <nil>\n" {
		t.Error(line)
	}
	_ = child.Wait()
}
