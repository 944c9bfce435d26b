package worker

import (
	"bufio"
	"errors"
	"os"
)

func (e *evaluator) handOver(path string) Reply {
	file, err := os.Create(path)
	if err != nil {
		return failed(err)
	}
	w := bufio.NewWriter(file)
	return failed(errors.Join(e.engine.HandOver(w), w.Flush(), file.Close()))
}

func (e *evaluator) takeOver(path string) Reply {
	file, err := os.Open(path)
	if err != nil {
		return failed(err)
	}
	defer file.Close()
	losses, err := e.engine.TakeOver(bufio.NewReader(file))
	if err != nil {
		return failed(err)
	}
	return Reply{Lines: losses}
}
