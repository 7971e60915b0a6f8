// Command tripwire runs the plugin at TRIPWIRE_PLUGIN and relays its calls. Before and after each, it
// asks the test at the loopback address TRIPWIRE_TEST whether to go on, and kills the plugin if not.
// With TRIPWIRE_CLI it stands in front of that Pulumi CLI instead, and asks around `stack import`.
package main

import (
	"bufio"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"os/exec"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/stateshim/stateshim/internal/rpc/relay"
)

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// ask reports a point to the test. If the answer is not to go on, it kills the child, if started, and exits.
func ask(point string, child *exec.Cmd) {
	conn, err := net.Dial("tcp", os.Getenv("TRIPWIRE_TEST"))
	must(err)
	defer conn.Close()
	_, err = fmt.Fprintln(conn, point)
	must(err)
	if answer, _ := io.ReadAll(conn); string(answer) != "go on" {
		if child.Process != nil {
			_ = child.Process.Kill() // it may have ended
		}
		os.Exit(137)
	}
}

func main() {
	if cli := os.Getenv("TRIPWIRE_CLI"); cli != "" {
		runImport(exec.Command(cli, os.Args[1:]...))
		return
	}
	plugin := exec.Command(os.Getenv("TRIPWIRE_PLUGIN"), os.Args[1:]...)
	plugin.Stderr = os.Stderr
	output, err := plugin.StdoutPipe()
	must(err)
	must(plugin.Start())
	lines := bufio.NewReader(output)
	var port int
	_, err = fmt.Fscanln(lines, &port)
	must(err)
	r, err := relay.New(fmt.Sprint("127.0.0.1:", port))
	must(err)

	service, handlers := pulumirpc.ResourceProvider_ServiceDesc, map[string]relay.Handler{}
	for _, method := range service.Methods {
		handlers["/"+service.ServiceName+"/"+method.MethodName] = func(stream grpc.ServerStream) error {
			req, resp := &emptypb.Empty{}, &emptypb.Empty{}
			must(stream.RecvMsg(req))
			ask("before-"+method.MethodName, plugin)
			_, err := r.Call(stream.Context(), req, resp)
			if ask("after-"+method.MethodName, plugin); err != nil {
				return err
			}
			return stream.SendMsg(resp)
		}
	}
	r.Serve(handlers)
	fmt.Println(r.Port())
	_, _ = io.Copy(os.Stdout, lines) // until the plugin exits
}
