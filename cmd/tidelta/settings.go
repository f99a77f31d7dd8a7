package main

import (
	"log/slog"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"tidelta/internal/control/instance"
	"tidelta/internal/index"
	"tidelta/internal/search"
	"tidelta/internal/web/api"
	"tidelta/internal/web/query"
	"tidelta/producer"
	"tidelta/sql"
	"tidelta/sql/state"
)

// All commands share these settings. A flag overrides its environment variable.
type settings struct {
	env       string
	database  sql.Config
	kafka     producer.Config
	engine    search.Config
	documents index.Options
	instance  instance.Config
	server    api.Config
	query     query.Config
	security  security
	deltas    string
	roles     []string
	fallback  bool
	logFormat string

	extensions       string
	extensionTimeout time.Duration
}

// groups is a bit set of the groups of settings that a command's help shows.
type groups uint

const (
	databaseGroup groups = 1 << iota
	kafkaGroup
	engineGroup
	indexingGroup
	documentGroup
	attachmentGroup
	httpGroup
	queryGroup
	generalGroup
)

func (s *settings) define() (all sections) {
	flags := all.add(databaseGroup, "Database")
	flags.StringVar(&s.database.URL, "database-url", "", "the Commerce database, as postgres://user:password@host:5432/database")
	flags.StringVar(&s.database.Schema, "database-schema", "", "the schema of the Commerce tables, if it is not on the role's search path")
	flags.StringVar(&s.database.TimeZone, "database-timezone", "", "the zone of the Commerce timestamps, as Europe/Paris or +09:00; needed unless the database's own zone is UTC")

	flags = all.add(kafkaGroup, "Kafka")
	flags.StringSliceVar(&s.kafka.Brokers, "kafka-brokers", nil, "Kafka brokers, as host:port, separated by commas")
	flags.BoolVar(&s.security.kafkaTLS, "kafka-tls", false, "true, to reach Kafka over TLS; a CA, a certificate or aws-msk-iam implies it")
	s.security.kafkaFiles.define(flags, "kafka", "Kafka")
	s.security.kafkaSignIn.define(flags)

	flags = all.add(engineGroup, "Search engine")
	flags.StringVar(&s.engine.URL, "search-url", "", "Elasticsearch or OpenSearch, as http://host:9200; several nodes of one cluster give failover")
	s.security.engineFiles.define(flags, "search", "the engine")
	flags.StringVar(&s.engine.Username, "search-user", "", "the engine's user, for basic authentication")
	flags.StringVar(&s.engine.Password, "search-password", "", "the password of the engine's user")
	flags.StringVar(&s.engine.APIKey, "search-api-key", "", "an Elasticsearch API key, in its encoded form")
	flags.StringVar(&s.security.engineRegion, "search-aws-region", "", "the region of an Amazon OpenSearch Service domain, to sign requests with AWS credentials")

	flags = all.add(indexingGroup, "Indexing")
	flags.StringVar(&s.deltas, "deltas", "", "own: take the delta rows; share: leave them to another indexer; mirror: follow Db2 or Oracle through Debezium")
	flags.StringSliceVar(&s.roles, "roles", []string{"poller", "consumers", "api"}, "the work that this instance takes on")
	flags.IntVar(&s.kafka.Partitions, "kafka-partitions", 6, "partitions of a new topic; topics for small index types, such as stores and attributes, always get one")
	flags.IntVar(&s.kafka.Replication, "kafka-replication", 0, "replicas of a new topic; 0 is three, or as many as there are brokers")
	flags.IntVar(&s.instance.Indexes.Shards, "shards", 1, "shards of a new product index")
	flags.IntVar(&s.instance.Indexes.Replicas, "replicas", -1, "replicas of a new index; -1 is one if the cluster has room for it")
	flags.BoolVar(&s.instance.Sweep, "sweep", true, "find unreported changes to entries, categories, prices and stock; the small tables are always swept")
	flags.IntVar(&s.instance.HealRate, "heal-rate", 200, "documents a second that healing checks; 0 turns it off")
	flags.DurationVar(&s.instance.HealRest, "heal-rest", time.Minute, "the rest between passes of healing")
	flags.Float64Var(&s.instance.Brake, "brake", 0.5, "the share of a store that may vanish, be hidden or lose its price unasked; 0 turns the brake off")

	flags = all.add(documentGroup, "Documents")
	flags.Int64SliceVar(&s.documents.Stores, "stores", nil, "index only these stores")
	flags.BoolVar(&s.fallback, "language-fallback", true, "where a description is missing, use the store's alternative languages and then its default one")
	flags.StringSliceVar(&s.documents.AttachmentUsages, "attachment-usages", []string{"DOCUMENTS", "USERMANUAL", "WARRANTY", "OTHER"}, "the attachment usages whose text is searchable")
	flags.StringVar(&s.extensions, "extensions", "", "a folder of custom-field queries, and of settings and mappings for the indexes")
	flags.DurationVar(&s.extensionTimeout, "extension-timeout", 3*time.Second, "how long a custom-field query may take for one batch")

	flags = all.add(attachmentGroup, "Attachments")
	flags.StringVar(&s.instance.Attachments.Root, "attachment-root", "", "where attachment files are read: the parent of the stores' folders, which STORE.DIRECTORY names")
	flags.StringSliceVar(&s.instance.Attachments.AllowedHosts, "attachment-hosts", nil, "the only hosts that attachments are fetched from, as docs.example.com or *.example.com")
	flags.StringVar(&s.instance.Attachments.TikaURL, "tika-url", "", "a Tika server for attachments other than PDF, DOCX, HTML and text, as http://host:9998")

	flags = all.add(httpGroup, "API and console")
	flags.StringVar(&s.server.Listen, "listen", "127.0.0.1:30800", "where the API, console, metrics and health are served; beyond loopback it needs credentials")
	flags.StringVar(&s.server.User, "api-user", "", "the user that HTTP clients must send, with the password")
	flags.StringVar(&s.server.Password, "api-password", "", "the password that HTTP clients must send, with the user")
	flags.StringVar(&s.server.Token, "api-token", "", "a bearer token that HTTP clients must send; a browser takes it as the password")
	flags.StringVar(&s.server.TLSCert, "tls-cert", "", "the path of a PEM certificate, to serve HTTPS")
	flags.StringVar(&s.server.TLSKey, "tls-key", "", "the path of the private key of the HTTPS certificate")

	flags = all.add(queryGroup, "Query API")
	flags.StringVar(&s.query.Listen, "query-listen", "127.0.0.1:30900", "where the Query API, its metrics and its health are served")
	flags.StringVar(&s.query.Token, "query-token", "", "lets a caller name a contract other than the store's default; keep it on the storefront's server")
	flags.StringSliceVar(&s.query.Origins, "query-origins", nil, "the sites whose pages may call the Query API from a browser, as https://shop.example, or * for all")

	flags = all.add(generalGroup, "General")
	flags.StringVar(&s.env, "env", "auth", "a lower-case word that is in the name of every alias, index, topic and group")
	flags.StringVar(&s.logFormat, "log-format", "text", "text or json")

	return all
}

// load fills each setting from its environment variable, unless a flag has set it. It then validates all the settings.
func (s *settings) load(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed || err != nil {
			return
		}
		var value string
		value, err = fromEnvironment(variable(flag.Name))
		if value == "" {
			return
		}
		if strings.HasSuffix(flag.Value.Type(), "Slice") {
			value = commaList(value)
		}
		if flag.Value.Set(value) != nil {
			err = usagef("%s cannot be %q: it is %s", variable(flag.Name), value, flag.Usage)
		}
	})
	if err != nil {
		return err
	}
	if err := s.check(); err != nil {
		return err
	}

	s.documents.Extensions, err = index.LoadExtensions(s.extensions, s.extensionTimeout)
	if err != nil {
		return asUsage(err)
	}
	s.instance.Indexes.Overrides = s.documents.Extensions.Overrides

	s.kafka.Env, s.kafka.Streams = s.env, index.Streams()
	s.documents.NoFallback, s.documents.TimeZone = !s.fallback, s.database.TimeZone
	s.instance.Version = buildVersion()
	s.instance.Share = s.deltas == "share"
	if s.deltas == "mirror" {
		s.instance.Mirror = new(s.mirrorDefinition())
	}
	for _, role := range s.roles {
		s.instance.Roles = append(s.instance.Roles, state.Role(role))
	}
	if s.logFormat == "json" {
		slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, nil)))
	} else {
		slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, nil)))
	}
	return nil
}

var envWord = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,39}$`)

func (s *settings) check() error {
	isUnknownRole := func(role string) bool { return !slices.Contains(state.Roles, state.Role(role)) }
	for _, rule := range []struct {
		flag  string
		valid bool
		want  string
	}{
		{"env", envWord.MatchString(s.env) && s.env != "tidelta", "a lower-case word of up to 40 characters, such as auth or live, and not tidelta"},
		{"deltas", slices.Contains([]string{"", "own", "share", "mirror"}, s.deltas), "own, share or mirror"},
		{"roles", len(s.roles) > 0 && !slices.ContainsFunc(s.roles, isUnknownRole), "some of poller, consumers and api"},
		{"kafka-partitions", s.kafka.Partitions >= 1 && s.kafka.Partitions <= 1000, "from 1 to 1000"},
		{"kafka-replication", s.kafka.Replication >= 0 && s.kafka.Replication <= 100, "from 0 to 100"},
		{"shards", s.instance.Indexes.Shards >= 1, "at least 1"},
		{"replicas", s.instance.Indexes.Replicas >= -1, "at least -1"},
		{"brake", s.instance.Brake >= 0 && s.instance.Brake < 1, "a share below 1, such as 0.5, or 0"},
		{"heal-rate", s.instance.HealRate >= 0, "at least 0"},
		{"heal-rest", s.instance.HealRest > 0, "a duration such as 10m"},
		{"extension-timeout", s.extensionTimeout >= 10*time.Millisecond && s.extensionTimeout <= 15*time.Second, "from 10ms to 15s"},
		{"log-format", s.logFormat == "text" || s.logFormat == "json", "text or json"},
	} {
		if !rule.valid {
			return usagef("%s (--%s) must be %s", variable(rule.flag), rule.flag, rule.want)
		}
	}
	return nil
}

func missing(flag, what string) error {
	return usagef("set %s (or --%s) to %s", variable(flag), flag, what)
}
