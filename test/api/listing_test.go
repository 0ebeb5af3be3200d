package api

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/ralphflow/ralphflow/"

var public = []string{"artifacts", "bridge", "engine", "llm", "workflow"}

// listing has a line for each exported declaration, field and method. A line
// leaves out what a caller cannot depend on, such as the names of parameters.
type listing struct {
	lines []string
	// leaks are the places that name a type which is not public.
	leaks []string

	pkg string
	// nameable has the imports of the present file whose types may appear in the API.
	nameable map[string]bool
}

func list(t *testing.T) *listing {
	l := &listing{}
	for _, l.pkg = range public {
		names, _ := filepath.Glob(filepath.Join("../..", l.pkg, "*.go"))
		for _, name := range names {
			if strings.HasSuffix(name, "_test.go") {
				continue
			}
			file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
			if err != nil {
				t.Fatal(err)
			}
			l.addFile(file)
		}
	}
	slices.Sort(l.lines)
	return l
}

func (l *listing) add(words ...string) {
	l.lines = append(l.lines, l.pkg+"."+strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " "))
}

func (l *listing) addFile(file *ast.File) {
	l.nameable = map[string]bool{}
	for _, spec := range file.Imports {
		imported := strings.Trim(spec.Path.Value, `"`)
		if standard := !strings.Contains(imported, "."); spec.Name == nil && (standard || slices.Contains(public, strings.TrimPrefix(imported, module))) {
			l.nameable[path.Base(imported)] = true
		}
	}
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			l.addFunc(decl)
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				switch spec := spec.(type) {
				case *ast.ValueSpec:
					l.addValues(decl.Tok, spec)
				case *ast.TypeSpec:
					l.addType(spec)
				}
			}
		}
	}
}

func (l *listing) addFunc(decl *ast.FuncDecl) {
	name, receiver := decl.Name.Name, ""
	if decl.Recv != nil {
		receiver = types.ExprString(decl.Recv.List[0].Type)
		name, receiver = strings.TrimPrefix(receiver, "*")+"."+name, "method of "+receiver+":"
	}
	if decl.Name.IsExported() && ast.IsExported(name) {
		l.add(name, receiver, l.describe(name, decl.Type))
	}
}

// addValues pins the text of a constant, which logs and files hold. A number, such as a limit or a version, may rise.
func (l *listing) addValues(kind token.Token, spec *ast.ValueSpec) {
	for i, name := range spec.Names {
		if !name.IsExported() {
			continue
		}
		text := ""
		if kind == token.CONST && i < len(spec.Values) {
			if literal, ok := spec.Values[i].(*ast.BasicLit); ok && literal.Kind == token.STRING {
				text = "= " + literal.Value
			}
		}
		l.add(name.Name, kind.String(), l.describe(name.Name, spec.Type), text)
	}
}

// addType gives each field of a struct its own line, since more may follow.
// An interface has one line, since a new method breaks its implementations.
func (l *listing) addType(spec *ast.TypeSpec) {
	if !spec.Name.IsExported() {
		return
	}
	name, kind := spec.Name.Name, "type"
	if spec.Assign.IsValid() {
		kind = "alias"
	}
	structure, isStruct := spec.Type.(*ast.StructType)
	if !isStruct {
		l.add(name, kind, l.describe(name, spec.Type))
		return
	}
	l.add(name, kind, "struct")
	for _, field := range structure.Fields.List {
		tag := ""
		if field.Tag != nil {
			tag = field.Tag.Value
		}
		if len(field.Names) == 0 {
			l.add(name, "embeds", l.describe(name, field.Type), tag)
		}
		for _, own := range field.Names {
			if own.IsExported() {
				l.add(name+"."+own.Name, "field", l.describe(name+"."+own.Name, field.Type), tag)
			}
		}
	}
}

// describe writes a type, if there is one, and notes what it leaks.
func (l *listing) describe(owner string, expr ast.Expr) string {
	if expr == nil {
		return ""
	}
	leak := func(named ast.Expr) {
		l.leaks = append(l.leaks, fmt.Sprintf("%s.%s names %s, which is not public", l.pkg, owner, types.ExprString(named)))
	}
	ast.Inspect(expr, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncType:
			dropNames(node.Params)
			dropNames(node.Results)
		case *ast.SelectorExpr:
			if !l.nameable[types.ExprString(node.X)] {
				leak(node)
			}
			return false
		case *ast.Ident:
			if !node.IsExported() && types.Universe.Lookup(node.Name) == nil {
				leak(node)
			}
		}
		return true
	})
	return types.ExprString(expr)
}

func dropNames(fields *ast.FieldList) {
	if fields == nil {
		return
	}
	var bare []*ast.Field
	for _, field := range fields.List {
		for range max(len(field.Names), 1) {
			bare = append(bare, &ast.Field{Type: field.Type})
		}
	}
	fields.List = bare
}
