// Gen copies the module's go.mod and go.sum into package extend, because no
// package can embed a file above its own directory.
package main

import (
	"log"
	"os"
)

func main() {
	for _, name := range []string{"go.mod", "go.sum"} {
		text, err := os.ReadFile("../../../" + name)
		if err == nil {
			err = os.WriteFile(name+".txt", text, 0o644)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}
