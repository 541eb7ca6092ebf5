// Removes unfinished files on a signal. This is in C because a signal handler must not allocate or lock, and any line
// of Swift may do so.
#define _GNU_SOURCE
#include "PinfixCLinux.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct draft {
    struct draft *older;
    char path[];
};

static struct draft *_Atomic newest;
static bool is_watching;

static void remove_drafts_and_end(int number) {
    for (struct draft *draft = newest; draft; draft = draft->older) {
        if (unlink(draft->path) != 0) rmdir(draft->path);
    }
    // End by the signal and not by exit(), so that a shell which runs this command stops its script too.
    signal(number, SIG_DFL);
    raise(number);
}

void pinfix_remove_drafts_on(int number) {
    struct sigaction action = {.sa_handler = remove_drafts_and_end};
    sigfillset(&action.sa_mask);
    sigaction(number, &action, NULL);
    is_watching = true;
}

void pinfix_note_draft(const char *path) {
    struct draft *draft = is_watching ? malloc(sizeof *draft + strlen(path) + 1) : NULL;
    if (!draft) return;
    strcpy(draft->path, path);
    draft->older = newest;
    newest = draft;
}

// A claim is a shared lock on the open file description. Unlike flock(), it can be tested without being taken, and it
// leaves flock() free for the file that a draft becomes.
void pinfix_claim(int descriptor) {
    struct flock lock = {.l_type = F_RDLCK};
    fcntl(descriptor, F_OFD_SETLK, &lock);
}

bool pinfix_is_claimed_by_another(int descriptor) {
    struct flock lock = {.l_type = F_WRLCK};
    return fcntl(descriptor, F_OFD_GETLK, &lock) != 0 || lock.l_type != F_UNLCK;
}
