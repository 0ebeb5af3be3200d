// Command crosscheck type-checks the commands for other systems, as in `crosscheck darwin/arm64`.
// That finds what a cross build would, in a small part of the time that compiling the dependencies takes.
package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"strings"

	"golang.org/x/tools/go/packages"
)

func main() {
	failed := false
	for _, target := range os.Args[1:] {
		mistakes, err := check(target)
		if err != nil {
			mistakes = append(mistakes, err)
		}
		for _, mistake := range mistakes {
			fmt.Fprintf(os.Stderr, "%s: %v\n", target, mistake)
			failed = true
		}
	}
	if failed {
		os.Exit(1)
	}
}

func check(target string) (mistakes []error, err error) {
	root, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	system, arch, _ := strings.Cut(target, "/")
	commands, err := packages.Load(&packages.Config{
		Mode: packages.LoadAllSyntax&^packages.NeedTypesInfo | packages.NeedModule,
		Env:  append(os.Environ(), "GOOS="+system, "GOARCH="+arch, "CGO_ENABLED=0"),
		ParseFile: func(files *token.FileSet, name string, source []byte) (*ast.File, error) {
			file, err := parser.ParseFile(files, name, source, parser.SkipObjectResolution)
			if err == nil && !strings.HasPrefix(name, root) {
				dropBodies(file)
			}
			return file, err
		},
	}, "./cmd/...")
	packages.Visit(commands, nil, func(p *packages.Package) {
		for _, mistake := range p.Errors {
			// Without their bodies, dependencies have unused imports and the like.
			if p.Module != nil && p.Module.Main || mistake.Kind != packages.TypeError {
				mistakes = append(mistakes, mistake)
			}
		}
	})
	return mistakes, err
}

func dropBodies(file *ast.File) {
	for _, declaration := range file.Decls {
		if function, ok := declaration.(*ast.FuncDecl); ok {
			function.Body = nil
		}
	}
}
