/* What the manual's examples take from the firmware around them. */
#pragma once

#include <stdint.h>

#define configCPU_CLOCK_HZ 168000000
#define tskIDLE_PRIORITY 0
extern uint32_t SystemCoreClock;

#include <ticktrail/ticktrail.h>

extern struct Peripheral { uint32_t SR, ARR, CNT, PSC, DIER, CR1, APB1ENR; } * TIM7, *RCC;
enum { RCC_APB1ENR_TIM7EN, TIM_DIER_UIE, TIM_CR1_CEN, TIM7_IRQn };
void NVIC_EnableIRQ(int number);

extern int huart2;
enum { HAL_MAX_DELAY };
void HAL_UART_Transmit(int* uart, uint8_t* bytes, uint16_t size, uint32_t timeout);
void HAL_Delay(uint32_t milliseconds);
void Error_Handler(void);

enum { clk_sys };
uint32_t clock_get_hz(int clock);
void stdio_init_all(void);
int stdio_put_string(const char* text, int size, bool newline, bool translate_cr);
void sleep_ms(uint32_t milliseconds);

enum { UART_NUM_1, UART_DATA_8_BITS, UART_STOP_BITS_1 };
typedef struct {
  int baud_rate, data_bits, stop_bits;
} uart_config_t;
int uart_param_config(int port, const uart_config_t* config);
int uart_set_pin(int port, int tx, int rx, int rts, int cts);
int uart_driver_install(int port, int rx_size, int tx_size, int events, void* queue, int flags);
int uart_write_bytes(int port, const void* bytes, size_t size);

void control_step(void);
void uart_write(const uint8_t* bytes, size_t size);
bool dma_busy(void);
void dma_send(const uint8_t* bytes, size_t size);
void vTaskStartScheduler(void);
unsigned SEGGER_RTT_GetAvailWriteSpace(unsigned channel);
unsigned SEGGER_RTT_Write(unsigned channel, const void* bytes, unsigned size);
uint32_t cpu_disable_interrupts(void);
void cpu_restore_interrupts(uint32_t before);
uint32_t cpu_interrupt_number(void);
void cpu_barrier(void);
