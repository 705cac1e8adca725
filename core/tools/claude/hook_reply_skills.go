package claude

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/files/txn"
	"agentrelay.invalid/relay/core/sys/disk"
)

// skillMark begins the text with which Claude Code gives a skill to the model.
const skillMark = "Base directory for this skill: "

// notedScanSize is how much of a transcript must be new before the end of a scan is worth a note.
const notedScanSize = 256 << 10

// usedSkillWithShellHook reports whether a conversation may have used a skill that has a PreToolUse
// hook for the shell. A session also finds skills while it works, as in a subfolder or after /add-dir,
// and only its transcript names those.
//
// A transcript can have hundreds of megabytes, so a note beside the session's inbox socket says how
// much of it is known to be clear.
func usedSkillWithShellHook(transcript, socket string) bool {
	file, _, err := disk.Open(transcript)
	if err != nil {
		return !disk.IsAbsent(err)
	}
	defer file.Close()
	note := notePath(socket) + "-skills"
	var start int64
	if text, _ := disk.ReadFile(note, maxSessionFile); socket != "" {
		if offset, isOfThisOne := strings.CutPrefix(string(text), transcript+"\n"); isOfThisOne {
			start, _ = strconv.ParseInt(offset, 10, 64) // a bad note means a scan from the start
		}
	}
	if _, err := file.Seek(start, io.SeekStart); err != nil {
		return true
	}
	end, rows := start, bufio.NewReaderSize(file, 64<<10)
	for err == nil {
		var row []byte
		if row, err = rows.ReadBytes('\n'); err == nil { // the last row may be half written
			end += int64(len(row))
		}
		if folder, used := skillFolderIn(row); used && declaresShellHook(filepath.Join(folder, skillFile)) {
			return true
		}
	}
	if socket != "" && end-start >= notedScanSize {
		_ = txn.WriteUnsynced(note, fmt.Sprint(note, ".", os.Getpid()), fmt.Appendf(nil, "%s\n%d", transcript, end)) // it only saves time
	}
	return err != io.EOF //nolint:errorlint // a reader returns EOF itself
}

// skillFolderIn returns the folder of the skill that a row of the transcript gives to the model.
func skillFolderIn(row []byte) (folder string, found bool) {
	if !bytes.Contains(row, []byte(skillMark)) {
		return "", false
	}
	text, found := strings.CutPrefix(gjson.GetBytes(row, "message.content.0.text").Str, skillMark)
	folder, _, _ = strings.Cut(text, "\n")
	return folder, found
}
