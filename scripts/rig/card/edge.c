// QEMU's model of the Pi's GPIO chip raises no interrupts. Writing an interrupt's number to
// /sys/module/edge/parameters/irq raises it, so that the Pi's own driver reports an edge.
#include <linux/irq.h>
#include <linux/module.h>

static int raise_interrupt(const char *text, const struct kernel_param *parameter) {
    unsigned number;
    int error = kstrtouint(text, 0, &number);
    return error ? error : generic_handle_irq_safe(number);
}

module_param_call(irq, raise_interrupt, NULL, NULL, 0200);
MODULE_LICENSE("GPL");
