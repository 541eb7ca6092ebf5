#include "PinfixCHTTP.h"

#include <fcntl.h>
#include <sys/socket.h>

struct MHD_Daemon *pinfix_http_start(void *context, MHD_AccessHandlerCallback on_request,
                                     MHD_RequestCompletedCallback on_completion,
                                     MHD_NotifyConnectionCallback on_connection, size_t memory, unsigned idle_seconds) {
    // The library's own log stays off, since it can quote what a client has sent.
    unsigned flags = MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME | MHD_USE_NO_LISTEN_SOCKET;
    return MHD_start_daemon(flags, 0, NULL, NULL, on_request, context,
                            MHD_OPTION_NOTIFY_COMPLETED, on_completion, context,
                            MHD_OPTION_NOTIFY_CONNECTION, on_connection, context,
                            MHD_OPTION_CONNECTION_MEMORY_LIMIT, memory,
                            MHD_OPTION_CONNECTION_TIMEOUT, idle_seconds,
                            MHD_OPTION_END);
}

int pinfix_http_poll_descriptor(struct MHD_Daemon *server) {
    return MHD_get_daemon_info(server, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
}

int pinfix_http_add_socket(struct MHD_Daemon *server, int socket) {
    struct sockaddr_storage peer;
    socklen_t length = sizeof peer;
    if (getpeername(socket, (struct sockaddr *)&peer, &length) != 0) return -1;
    int copy = fcntl(socket, F_DUPFD_CLOEXEC, 0);
    if (copy < 0) return -1;
    // The library closes the copy, also if this call fails.
    return MHD_add_connection(server, copy, (struct sockaddr *)&peer, length) == MHD_YES ? copy : -1;
}

int pinfix_http_socket(struct MHD_Connection *connection) {
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}
