//go:build !(go1.27 && goexperiment.jsonv2)

package bindings

var laterGo []Group
