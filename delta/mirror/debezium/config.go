package debezium

import (
	"cmp"
	"hash/crc32"
	"maps"
	"regexp"
	"strconv"
	"strings"
)

const (
	jsonConverter = "org.apache.kafka.connect.json.JsonConverter"
	// The Oracle connector updates heartbeatTable regularly, so that its log position advances while the other tables are idle.
	heartbeatTable = "tidelta_heartbeat"
	// maxRecordBytes limits an uncompressed record. It is large, since an update has both the old and the new row.
	maxRecordBytes = 32 << 20
)

// Sources are the supported kinds of database.
var Sources = []string{"db2", "oracle", "postgres", "mysql"}

// Setup describes a connector, and the database that it reads.
type Setup struct {
	Source   string // one of Sources
	Database string
	PDB      string   // Oracle's pluggable database, if there is one
	RACNodes []string // the hosts of an Oracle RAC cluster; add ":port" if it differs from database.port
	Schema   string   // empty means the default schema; MySQL ignores this and uses Database

	Env, Brokers             string
	SourceTopic, SignalTopic string
	Tables                   []Table
}

// Table is a table that the connector follows.
type Table struct {
	Name     string   // in lower case, perhaps with a schema
	Columns  []string // nil for all columns
	Optional bool
}

// Connector is the body of Kafka Connect's POST /connectors.
type Connector struct {
	Name   string            `json:"name"`
	Config map[string]string `json:"config"`
}

// ConnectorName names an env's connector, and is also its topic.prefix.
func ConnectorName(env string) string { return "tidelta-" + env }

// Connector returns the configuration, with the placeholders HOST, USER and PASSWORD. It needs Kafka Connect 3.5 or later,
// because earlier versions send a column's default in place of NULL.
func (s Setup) Connector() Connector {
	var tables, columns []string
	for _, table := range s.followed() {
		name := regexp.QuoteMeta(s.qualify(table.Name))
		tables = append(tables, name)
		if table.Columns == nil {
			columns = append(columns, name+`\..*`)
		} else {
			columns = append(columns, name+`\.`+oneOf(table.Columns))
		}
	}
	config := map[string]string{
		"database.hostname": "HOST", "database.user": "USER", "database.password": "PASSWORD",
		"topic.prefix":        ConnectorName(s.Env),
		"table.include.list":  strings.Join(tables, ","),
		"column.include.list": strings.Join(columns, ","),

		// All records go to one topic with one partition, which keeps them in order.
		"transforms":                         "one",
		"transforms.one.type":                "org.apache.kafka.connect.transforms.RegexRouter",
		"transforms.one.regex":               ".*",
		"transforms.one.replacement":         s.SourceTopic,
		"provide.transaction.metadata":       "true",
		"notification.enabled.channels":      "sink",
		"notification.sink.topic.name":       s.SourceTopic,
		"heartbeat.interval.ms":              "10000",
		"skipped.operations":                 "none",
		"tombstones.on.delete":               "false",
		"producer.override.max.request.size": strconv.Itoa(maxRecordBytes),
		"producer.override.compression.type": "lz4",
		"producer.override.batch.size":       "262144",
		// Without idempotence, Kafka Connect writes a batch twice if the acknowledgement is lost.
		"producer.override.enable.idempotence": "true",

		"decimal.handling.mode": "string",
		"time.precision.mode":   "isostring",

		"signal.enabled.channels":                    "source,kafka",
		"signal.data.collection":                     s.qualify(SignalTable),
		"signal.kafka.topic":                         s.SignalTopic,
		"signal.kafka.groupId":                       s.SignalTopic,
		"signal.kafka.bootstrap.servers":             s.Brokers,
		"signal.consumer.auto.offset.reset":          "earliest",
		"signal.poll.interval.ms":                    "100",
		"incremental.snapshot.chunk.size":            "10000",
		"incremental.snapshot.watermarking.strategy": "insert_delete", // keeps the signal table empty
	}
	for _, converter := range []string{"key.converter", "value.converter"} {
		config[converter] = jsonConverter
		config[converter+".schemas.enable"] = "false"
		config[converter+".replace.null.with.default"] = "false"
	}
	maps.Copy(config, s.sourceSettings())
	if s.Source != "postgres" {
		config["include.schema.changes"] = "false"
		config["schema.history.internal.kafka.topic"] = "tidelta." + s.Env + ".history"
		config["schema.history.internal.kafka.bootstrap.servers"] = s.Brokers
	}
	return Connector{ConnectorName(s.Env), config}
}

func (s Setup) sourceSettings() map[string]string {
	switch s.Source {
	case "db2":
		return map[string]string{
			"connector.class": "io.debezium.connector.db2.Db2Connector",
			"database.port":   "50000", "database.dbname": s.Database,
			"snapshot.isolation.mode": "read_committed", // the default locks the shop's rows
		}
	case "oracle":
		config := map[string]string{
			"connector.class": "io.debezium.connector.oracle.OracleConnector",
			"database.port":   "1521", "database.dbname": s.Database,
			"lob.enabled":            "true",
			"heartbeat.action.query": "UPDATE " + s.qualify(heartbeatTable) + " SET AT = SYSTIMESTAMP",
			"signal.data.collection": strings.ToUpper(cmp.Or(s.PDB, s.Database)) + "." + s.qualify(SignalTable),
			// By default the connector loses the earlier changes of a transaction that is open when its snapshot starts.
			"internal.log.mining.transaction.snapshot.boundary.mode": "all",
			// Without this, a rollback to a savepoint can corrupt a row that has a CLOB. The setting needs Debezium 3.7 or later.
			"log.mining.include.internal.events": "true",
		}
		if len(s.RACNodes) > 0 {
			config["rac.nodes"] = strings.Join(s.RACNodes, ",")
		}
		if s.PDB != "" {
			config["database.pdb.name"] = s.PDB
		}
		return config
	case "postgres":
		return map[string]string{
			"connector.class": "io.debezium.connector.postgresql.PostgresConnector",
			"database.port":   "5432", "database.dbname": s.Database,
			"plugin.name": "pgoutput", "slot.name": s.Publication(),
			"publication.name": s.Publication(), "publication.autocreate.mode": "disabled",
			"poll.interval.ms": "20",
		}
	}
	return map[string]string{
		"connector.class": "io.debezium.connector.mysql.MySqlConnector",
		"database.port":   "3306", "database.include.list": regexp.QuoteMeta(s.Database),
		"database.server.id": strconv.Itoa(1000 + int(crc32.ChecksumIEEE([]byte(s.Env))>>2)), // must differ for each MySQL replica
		"poll.interval.ms":   "20",
	}
}

// Publication names a PostgreSQL source's publication and replication slot.
func (s Setup) Publication() string { return "tidelta_" + strings.ReplaceAll(s.Env, "-", "_") }

func (s Setup) followed() []Table {
	tables := append([]Table{{Name: SignalTable}}, s.Tables...)
	if s.Source == "oracle" {
		tables = append(tables, Table{Name: heartbeatTable})
	}
	return tables
}

func (s Setup) qualify(table string) string {
	schema, spell := strings.ToUpper(cmp.Or(s.Schema, "WCS")), strings.ToUpper
	switch s.Source {
	case "postgres":
		schema, spell = cmp.Or(s.Schema, "public"), strings.ToLower
	case "mysql":
		schema, spell = s.Database, strings.ToLower
	}
	if strings.Contains(table, ".") {
		return spell(table)
	}
	return schema + "." + spell(table)
}
