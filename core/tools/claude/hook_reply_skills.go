package claude

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/files/txn"
	"agentrelay.invalid/relay/core/sys/disk"
)

// skillMark begins the text with which Claude Code gives a skill to the model.
const skillMark = "Base directory for this skill: "

// notedScanSize is how many bytes a scan must have read for its result to be worth a note.
const notedScanSize = 256 << 10

// usedSkillWithShellHook reports whether a conversation may have used a skill that has a PreToolUse
// hook for the shell. A session also finds skills while it works, as in a subfolder or after /add-dir,
// and only its transcripts name those.
//
// Transcripts can have hundreds of megabytes, so a note beside the session's inbox socket says how
// much of each is known to be clear.
func usedSkillWithShellHook(transcript, socket string) bool {
	note, noted := scanNotePath(socket), map[string]int64{}
	if text, err := disk.ReadFile(note, maxSessionFile); err == nil && socket != "" {
		_ = json.Unmarshal(text, &noted) // a bad note means a scan from the start
	}
	ends, read := map[string]int64{}, int64(0)
	for _, path := range withSubagents(transcript) {
		end, isClear := scanForSkills(path, noted[path])
		if !isClear {
			return true
		}
		ends[path], read = end, read+end-noted[path]
	}
	if socket != "" && read >= notedScanSize {
		_ = txn.WriteUnsynced(note, fmt.Sprint(note, ".", os.Getpid()), []byte(edit.EncodeJSON(ends))) // it only saves time
	}
	return false
}

func scanNotePath(socket string) string { return notePath(socket) + "-skills" }

// withSubagents returns a conversation's transcript and those of its subagents. The hook of a skill
// that a subagent uses runs for the conversation itself.
func withSubagents(transcript string) []string {
	all := []string{transcript}
	if folder, isTranscript := strings.CutSuffix(transcript, ".jsonl"); isTranscript {
		_ = filepath.WalkDir(filepath.Join(folder, "subagents"), func(path string, _ fs.DirEntry, _ error) error {
			if strings.HasSuffix(path, ".jsonl") {
				all = append(all, path)
			}
			return nil // most conversations have no such folder
		})
	}
	return all
}

// scanForSkills reads a transcript from an offset, and returns where its last whole row ends. It is
// clear if all of that could be read, and shows no skill with a hook for the shell.
func scanForSkills(transcript string, start int64) (end int64, isClear bool) {
	file, info, err := disk.Open(transcript)
	if err != nil {
		return start, disk.IsAbsent(err)
	}
	defer file.Close()
	rows := bufio.NewReader(io.NewSectionReader(file, start, max(info.Size()-start, 0)))
	for end = start; err == nil; {
		var row []byte
		if row, err = rows.ReadBytes('\n'); err == nil { // the last row may be half written
			end += int64(len(row))
		}
		if folder, used := skillFolderIn(row); used && declaresShellHook(filepath.Join(folder, skillFile)) {
			return end, false
		}
	}
	return end, errors.Is(err, io.EOF)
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
