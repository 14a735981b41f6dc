git remote add origin .
git fetch --quiet origin
kbdb learn notes.md
