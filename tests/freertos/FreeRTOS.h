/* Stands in for the kernel's header, with only the names that the hooks use. It is for 11.3.1
 * unless MAJOR and MINOR say otherwise. */
#pragma once

#include <ticktrail/freertos.h>

#ifndef MAJOR
#define MAJOR 11
#endif
#ifndef MINOR
#define MINOR 3
#endif
#ifndef configSUPPORT_STATIC_ALLOCATION
#define configSUPPORT_STATIC_ALLOCATION 0
#endif

#define tskKERNEL_VERSION_NUMBER "V" TICKTRAIL_SPELL(MAJOR) "." TICKTRAIL_SPELL(MINOR)
#define tskKERNEL_VERSION_MAJOR MAJOR
#define tskKERNEL_VERSION_MINOR MINOR
#define tskKERNEL_VERSION_BUILD 1
#define configMINIMAL_STACK_SIZE 128
#define configMAX_PRIORITIES 4
#define configNUMBER_OF_CORES 1
#define configQUEUE_REGISTRY_SIZE 2
#define configTICK_RATE_HZ 1000
#define configUSE_MUTEXES (1)
#define INCLUDE_vTaskSuspend 1
#define tskSET_NEW_STACKS_TO_KNOWN_VALUE 1
#define portSTACK_GROWTH (-1)
#define portPRIVILEGE_BIT 0
#define portUSING_MPU_WRAPPERS 0
#define pdMS_TO_TICKS(ms) (ms)
#define portMAX_DELAY 0xFFFFu
#define listGET_HEAD_ENTRY(list) ((list)->xListEnd.pxNext)
#define listGET_NEXT(item) ((item)->pxNext)
#define listGET_LIST_ITEM_VALUE(item) ((item)->value)
#define listGET_OWNER_OF_HEAD_ENTRY(list) ((list)->xListEnd.pxNext->pvOwner)
#define listLIST_ITEM_CONTAINER(item) ((item)->list)
#define listLIST_IS_EMPTY(list) ((list)->uxNumberOfItems == 0)
#define queueQUEUE_IS_MUTEX NULL

enum { pdFALSE = 0, pdFAIL = 0, pdTRUE = 1, pdPASS = 1, queueUNLOCKED = -1 };
enum { taskWAITING_NOTIFICATION = 1, taskNOTIFICATION_RECEIVED };
enum { queueQUEUE_TYPE_MUTEX = 1, queueQUEUE_TYPE_RECURSIVE_MUTEX = 4 };
enum { tmrCOMMAND_START_DONT_TRACE, tmrCOMMAND_START, tmrCOMMAND_STOP, tmrCOMMAND_STOP_FROM_ISR };
enum { tmrCOMMAND_CHANGE_PERIOD = 4, tmrCOMMAND_CHANGE_PERIOD_FROM_ISR, tmrCOMMAND_DELETE };

typedef unsigned long UBaseType_t;
typedef uint16_t TickType_t;
typedef uint32_t StackType_t;
typedef int StaticTask_t;

typedef struct Item {
  TickType_t value;
  struct Item* pxNext;
  void* pvOwner;
  struct List* list;
} ListItem_t;
typedef struct List {
  UBaseType_t uxNumberOfItems;
  ListItem_t xListEnd;
} List_t;
