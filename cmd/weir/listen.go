package main

import (
	"crypto/tls"
	"fmt"
	"net"
)

func listen(options nodeOptions) (listener net.Listener, url string, err error) {
	address, err := net.ResolveTCPAddr("tcp", options.listen)
	if err != nil {
		return nil, "", fmt.Errorf("--listen: %w; write it as HOST:PORT", err)
	}
	secure, err := tlsFor(address, options)
	if err != nil {
		return nil, "", err
	}
	if listener, err = net.ListenTCP("tcp", address); err != nil {
		return nil, "", fmt.Errorf("%w; choose another address with --listen", err)
	}
	if secure != nil {
		return tls.NewListener(listener, secure), "https://" + listener.Addr().String(), nil
	}
	return listener, "http://" + listener.Addr().String(), nil
}

// tlsFor gives nil where plain HTTP is wanted and allowed.
func tlsFor(address *net.TCPAddr, options nodeOptions) (*tls.Config, error) {
	if options.tlsCert == "" && options.tlsKey == "" {
		if !address.IP.IsLoopback() && !options.allowPlainHTTP {
			return nil, fmt.Errorf("%s is not a loopback address, so tokens would cross the network in the clear; "+
				"give --tls-cert and --tls-key, or --allow-plain-http if the network is trusted", options.listen)
		}
		return nil, nil
	}
	certificate, err := tls.LoadX509KeyPair(options.tlsCert, options.tlsKey)
	if err != nil {
		return nil, fmt.Errorf("reading --tls-cert and --tls-key, which go together: %w", err)
	}
	return &tls.Config{Certificates: []tls.Certificate{certificate}}, nil
}
