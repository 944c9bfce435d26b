package main

import (
	"slices"
	"strings"

	"github.com/structpred/structpred/interp/internal/bindings/bind"
)

// importable lists the packages that are compiled in. The standard library
// comes first, so that a change in ours leaves its bindings as they are.
var importable = slices.Concat(
	under("", `
		archive/tar archive/zip bufio bytes cmp
		compress/bzip2 compress/flate compress/gzip compress/lzw compress/zlib
		container/heap container/list container/ring context
		crypto/aes crypto/cipher crypto/hmac crypto/md5 crypto/rand crypto/sha1 crypto/sha256 crypto/sha512 crypto/subtle
		encoding encoding/base32 encoding/base64 encoding/binary encoding/csv encoding/gob
		encoding/hex encoding/json encoding/pem encoding/xml errors flag fmt
		go/ast go/format go/parser go/printer go/scanner go/token
		hash hash/adler32 hash/crc32 hash/crc64 hash/fnv hash/maphash html html/template
		image image/color image/color/palette image/draw image/gif image/jpeg image/png
		index/suffixarray io io/fs io/ioutil iter log log/slog maps
		math math/big math/bits math/cmplx math/rand math/rand/v2 mime mime/multipart
		net net/http net/netip net/url os os/exec os/signal os/user path path/filepath
		reflect regexp runtime runtime/debug runtime/pprof slices sort strconv strings sync sync/atomic
		testing text/scanner text/tabwriter text/template time unicode unicode/utf16 unicode/utf8 unique`),
	under("gonum.org/v1/gonum/", `
		blas blas/blas64 cmplxs diff/fd dsp/fourier dsp/window floats floats/scalar
		graph graph/iterator graph/network graph/path graph/simple graph/topo graph/traverse
		integrate integrate/quad interp
		lapack lapack/lapack64 mat mathext num/dual num/quat optimize optimize/convex/lp optimize/functions
		spatial/kdtree spatial/r1 spatial/r2 spatial/r3
		stat stat/combin stat/distmat stat/distmv stat/distuv stat/mds stat/samplemv stat/sampleuv`),
	under("gonum.org/v1/", `
		plot plot/font plot/palette plot/palette/brewer plot/palette/moreland plot/plotter plot/plotutil
		plot/text plot/vg plot/vg/draw plot/vg/vgimg plot/vg/vgpdf plot/vg/vgsvg`),
	under(bind.Module+"/", "lib/sp display"),
)

// platformConstants have values that only the compiler of the final binary knows.
var platformConstants = under("", `
	os.DevNull os.PathListSeparator os.PathSeparator
	os.O_APPEND os.O_CREATE os.O_EXCL os.O_RDONLY os.O_RDWR os.O_SYNC os.O_TRUNC os.O_WRONLY
	path/filepath.ListSeparator path/filepath.Separator runtime.GOARCH runtime.GOOS`)

// The group std is written under the oldest Go that is supported. The group that
// is named for a later one holds what differs there, and is written under that one.
const (
	oldestGo = "go1.26"

	laterGo, laterGroup = "go1.27", "std127"
	laterConstraint     = "go1.27 && goexperiment.jsonv2"
)

var importableLater = under("", "encoding/json/jsontext encoding/json/v2 uuid")

// groupOf names the generated Go package that binds path. There are several so
// that a change in the library recompiles only the smallest.
func groupOf(path string) string {
	first, _, _ := strings.Cut(path, "/")
	switch {
	case !strings.Contains(first, "."):
		return "std"
	case strings.HasPrefix(path, bind.Module):
		return "lib"
	}
	return "gonum"
}

func under(prefix, list string) []string {
	paths := strings.Fields(list)
	for i := range paths {
		paths[i] = prefix + paths[i]
	}
	return paths
}
