mkdir src ~/notes
echo 'fn main() {}' > src/main.rs
cp notes.md ~/notes
cp notes.md meeting.md
