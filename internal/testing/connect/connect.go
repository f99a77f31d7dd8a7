// Package connect controls Kafka Connect, MySQL and a stand-in for Db2, which scripts/services starts for the mirror tests.
package connect

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/goccy/go-json"
	"github.com/jackc/pgx/v5"

	"tidelta/delta/mirror/debezium"
	"tidelta/internal/retry"
	"tidelta/internal/testing/testbed"
)

// Services runs scripts/services with the given arguments and standard input.
func Services(input string, args ...string) error {
	command := exec.Command(testbed.Path("scripts", "services"), args...)
	command.Stdin = strings.NewReader(input)
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("scripts/services %s: %w\n%.3000s", strings.Join(args, " "), err, output)
	}
	return nil
}

// CopyOut returns SQL that recreates a PostgreSQL shop's tables and rows in the dialect "mysql" or "h2".
func CopyOut(ctx context.Context, shop *pgx.Conn, dialect string) (string, error) {
	function, err := os.ReadFile(testbed.Path("testdata", "copy-out.sql"))
	if err != nil {
		return "", err
	}
	if _, err := shop.Exec(ctx, string(function)); err != nil {
		return "", err
	}
	rows, _ := shop.Query(ctx, "SELECT pg_temp.copy_out($1)", dialect) // CollectRows returns the error
	statements, err := pgx.CollectRows(rows, pgx.RowTo[string])
	return strings.Join(statements, "\n") + "\n", err
}

// FillIn parses the output of `tidelta mirror config`, and fills in only the database's address and credentials.
func FillIn(printed, port, user, password string) (connector debezium.Connector, err error) {
	err = json.Unmarshal([]byte(printed), &connector)
	if err == nil {
		maps.Copy(connector.Config, map[string]string{
			"database.hostname": "127.0.0.1", "database.port": port, "database.user": user, "database.password": password,
		})
	}
	return connector, err
}

// Start creates a connector in Kafka Connect, which starts running it.
func Start(connector debezium.Connector) error {
	body, err := json.Marshal(connector)
	if err == nil {
		_, err = call(http.MethodPost, "", body)
	}
	return err
}

// Remove deletes a connector from Kafka Connect.
func Remove(connector debezium.Connector) error {
	_, err := call(http.MethodDelete, "/"+connector.Name, nil)
	return err
}

// Pause pauses a connector, and returns once the connector's task has stopped running.
func Pause(ctx context.Context, connector debezium.Connector) error {
	if _, err := call(http.MethodPut, "/"+connector.Name+"/pause", nil); err != nil {
		return err
	}
	return retry.Poll(ctx, 100*time.Millisecond, func() (bool, error) {
		status, err := Status(connector)
		return !strings.Contains(status, `"RUNNING"`), err
	})
}

// Resume restarts a paused connector.
func Resume(connector debezium.Connector) error {
	_, err := call(http.MethodPut, "/"+connector.Name+"/resume", nil)
	return err
}

// RestartTask restarts a connector's one task.
func RestartTask(connector debezium.Connector) error {
	_, err := call(http.MethodPost, "/"+connector.Name+"/tasks/0/restart", nil)
	return err
}

// Status returns a connector's status as JSON, which includes the stack trace if its task has failed.
func Status(connector debezium.Connector) (string, error) {
	return call(http.MethodGet, "/"+connector.Name+"/status", nil)
}

func call(method, path string, body []byte) (string, error) {
	request, err := http.NewRequest(method, os.Getenv("TEST_CONNECT_URL")+"/connectors"+path, bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s /connectors%s: %d %s", method, path, response.StatusCode, reply)
	}
	return string(reply), err
}
