package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"example.com/cubby/client"
)

func (c *readCommand) saveAttachments(e *env, api *client.Client, m client.Mail) (paths []string, err error) {
	if c.Save == "" {
		return nil, nil
	}
	if err := os.MkdirAll(c.Save, 0o777); err != nil {
		return nil, err
	}
	for _, a := range m.Attachments {
		data, err := api.Attachment(e.ctx, m.ID, a.ID)
		if err != nil {
			return nil, err
		}
		path, err := saveUnder(c.Save, harmlessName(a.Filename), data)
		if err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}

// harmlessName turns a stranger's name for a file into one that is in no other
// folder, is not hidden, does not look like a flag, and fits any file system.
func harmlessName(name string) string {
	const longest = 200 // bytes
	name = strings.Map(func(r rune) rune {
		if strings.ContainsRune(`<>:"|?*`, r) {
			return '_'
		}
		return r
	}, oneLine(name[strings.LastIndexAny(name, `/\`)+1:]))
	name = strings.ToValidUTF8(name[max(len(name)-longest, 0):], "")
	if name = strings.Trim(name, ".- "); !filepath.IsLocal(name) {
		return "attachment"
	}
	return name
}

// saveUnder writes a new file, and numbers its name if that is taken.
func saveUnder(dir, name string, data []byte) (string, error) {
	path, ext := filepath.Join(dir, name), filepath.Ext(name)
	for n := 2; ; n++ {
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err == nil {
			_, err = f.Write(data)
			return path, errors.Join(err, f.Close())
		} else if !errors.Is(err, fs.ErrExist) {
			return "", err
		}
		path = filepath.Join(dir, fmt.Sprintf("%s-%d%s", strings.TrimSuffix(name, ext), n, ext))
	}
}
