package main

import (
	"crypto/tls"
	"crypto/x509"
	"strings"

	"github.com/spf13/pflag"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"tidelta/internal/search"
	"tidelta/producer"
)

// security is how tidelta trusts Kafka and the engine, and signs in. PostgreSQL takes all that in its URL.
type security struct {
	kafkaTLS                            bool
	kafkaFiles, engineFiles             tlsFiles
	kafkaSASL, kafkaUser, kafkaPassword string
}

func (s *security) defineKafka(flags *pflag.FlagSet) {
	flags.BoolVar(&s.kafkaTLS, "kafka-tls", false, "true, to reach Kafka over TLS; a CA or a certificate implies it")
	s.kafkaFiles.define(flags, "kafka", "Kafka")
	flags.StringVar(&s.kafkaSASL, "kafka-sasl", "", "plain, scram-sha-256 or scram-sha-512")
	flags.StringVar(&s.kafkaUser, "kafka-user", "", "the SASL user")
	flags.StringVar(&s.kafkaPassword, "kafka-password", "", "that user's password")
}

func (s *security) defineEngine(flags *pflag.FlagSet, engine *search.Config) {
	s.engineFiles.define(flags, "search", "the engine")
	flags.StringVar(&engine.Username, "search-user", "", "the engine's user, for basic authentication")
	flags.StringVar(&engine.Password, "search-password", "", "that user's password")
	flags.StringVar(&engine.APIKey, "search-api-key", "", "an Elasticsearch API key, in its encoded form")
}

func (s *security) secureKafka(kafka *producer.Config) (err error) {
	mechanism := strings.ToLower(s.kafkaSASL)
	if given := mechanism != ""; given != (s.kafkaUser != "") || given != (s.kafkaPassword != "") {
		return usagef("set TIDELTA_KAFKA_SASL, TIDELTA_KAFKA_USER and TIDELTA_KAFKA_PASSWORD together")
	}
	switch mechanism {
	case "":
	case "plain":
		kafka.SASL = plain.Auth{User: s.kafkaUser, Pass: s.kafkaPassword}.AsMechanism()
	case "scram-sha-256":
		kafka.SASL = scram.Auth{User: s.kafkaUser, Pass: s.kafkaPassword}.AsSha256Mechanism()
	case "scram-sha-512":
		kafka.SASL = scram.Auth{User: s.kafkaUser, Pass: s.kafkaPassword}.AsSha512Mechanism()
	default:
		return usagef("TIDELTA_KAFKA_SASL (--kafka-sasl) must be plain, scram-sha-256 or scram-sha-512")
	}
	if s.kafkaTLS || s.kafkaFiles.given() {
		kafka.TLS, err = s.kafkaFiles.load()
	}
	return err
}

func (s *security) secureEngine(engine *search.Config) (err error) {
	if s.engineFiles.given() {
		engine.TLS, err = s.engineFiles.load()
	}
	return err
}

// tlsFiles are the PEM files for one server.
type tlsFiles struct{ prefix, ca, cert, key string }

func (f *tlsFiles) define(flags *pflag.FlagSet, prefix, server string) {
	f.prefix = prefix
	flags.StringVar(&f.ca, prefix+"-ca", "", "the path of the PEM certificates to trust for "+server+", in place of the system's")
	flags.StringVar(&f.cert, prefix+"-cert", "", "the path of a PEM client certificate for "+server)
	flags.StringVar(&f.key, prefix+"-key", "", "the path of that certificate's key")
}

func (f *tlsFiles) given() bool { return f.ca+f.cert+f.key != "" }

func (f *tlsFiles) load() (*tls.Config, error) {
	config := &tls.Config{}
	caName, certName, keyName := variable(f.prefix+"-ca"), variable(f.prefix+"-cert"), variable(f.prefix+"-key")
	if f.ca != "" {
		authorities, err := readSettingFile(caName, f.ca)
		if err != nil {
			return nil, err
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM([]byte(authorities)) {
			return nil, usagef("%s: the file holds no PEM certificate", caName)
		}
	}
	if f.cert+f.key == "" {
		return config, nil
	}
	if f.cert == "" || f.key == "" {
		return nil, usagef("set %s and %s together", certName, keyName)
	}
	cert, err := readSettingFile(certName, f.cert)
	if err != nil {
		return nil, err
	}
	key, err := readSettingFile(keyName, f.key)
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair([]byte(cert), []byte(key))
	if err != nil {
		return nil, usagef("%s and %s must be a PEM certificate and its unencrypted key: %w", certName, keyName, err)
	}
	config.Certificates = []tls.Certificate{pair}
	return config, nil
}
