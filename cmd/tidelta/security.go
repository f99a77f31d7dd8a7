package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"

	"github.com/spf13/pflag"

	"tidelta/internal/search"
	"tidelta/producer"
)

// security has the TLS and sign-in settings for Kafka and the engine. PostgreSQL's are in its URL.
type security struct {
	kafkaTLS                bool
	kafkaFiles, engineFiles tlsFiles
	kafkaSignIn             kafkaSignIn
	engineRegion            string
}

func (s *security) secureKafka(ctx context.Context, kafka *producer.Config) (err error) {
	kafka.SASL, err = s.kafkaSignIn.mechanism(ctx)
	if err != nil {
		return err
	}
	// Amazon MSK offers IAM sign-in only over TLS.
	if s.kafkaTLS || s.kafkaFiles.given() || kafka.SASL != nil && kafka.SASL.Name() == "AWS_MSK_IAM" {
		kafka.TLS, err = s.kafkaFiles.load()
	}
	return err
}

func (s *security) secureEngine(ctx context.Context, engine *search.Config) (err error) {
	if s.engineRegion != "" {
		engine.AWS, err = awsAccount(ctx, s.engineRegion)
		if err != nil {
			return err
		}
	}
	if s.engineFiles.given() {
		engine.TLS, err = s.engineFiles.load()
	}
	return err
}

// tlsFiles are the paths of the PEM files for one server.
type tlsFiles struct{ prefix, ca, cert, key string }

func (f *tlsFiles) define(flags *pflag.FlagSet, prefix, server string) {
	f.prefix = prefix
	flags.StringVar(&f.ca, prefix+"-ca", "", "the path of the PEM certificates to trust for "+server+", in place of the system's")
	flags.StringVar(&f.cert, prefix+"-cert", "", "the path of a PEM client certificate for "+server)
	flags.StringVar(&f.key, prefix+"-key", "", "the path of the private key of the client certificate for "+server)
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
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM([]byte(authorities)) {
			return nil, usagef("%s: the file holds no PEM certificate", caName)
		}
	}
	if f.cert+f.key == "" {
		return config, nil
	}
	if f.cert == "" || f.key == "" {
		return nil, usagef("set %s and %s together", certName, keyName)
	}
	cert, certErr := readSettingFile(certName, f.cert)
	key, keyErr := readSettingFile(keyName, f.key)
	if err := cmp.Or(certErr, keyErr); err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair([]byte(cert), []byte(key))
	if err != nil {
		return nil, usagef("%s and %s must be a PEM certificate and its unencrypted key: %w", certName, keyName, err)
	}
	config.Certificates = []tls.Certificate{pair}
	return config, nil
}
